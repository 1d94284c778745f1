package io.ascenddra.api.fit;

import io.ascenddra.api.node.Chip;

/** How full chips are, from 0 to 1, by whatever they will run out of first. */
public final class Load {
    private Load() {}

    public static double ofNode(Bookings bookings) {
        return bookings.chips().stream()
                .mapToDouble(chip -> ofChip(bookings, chip))
                .average()
                .orElse(0);
    }

    public static double ofChip(Bookings bookings, Chip chip) {
        double cores = 0;
        double memory = 0;
        double tenants = 0;
        for (Booking booking : bookings.on(chip.index())) {
            if (booking instanceof Booking.Share share) {
                cores += share.quota().cores() / 100.0;
                memory +=
                        (double) share.quota().memory().count() / chip.memory().count();
                tenants += 1.0 / Bookings.TENANTS_PER_CHIP;
            } else if (booking instanceof Booking.Partition vnpu) {
                cores += chip.splitting(bookings.catalog())
                        .template(vnpu.template())
                        .map(template -> (double) template.aiCores() / chip.aiCores())
                        .orElse(1.0);
            } else {
                return 1;
            }
        }
        return Math.min(1, Math.max(cores, Math.max(memory, tenants)));
    }
}
