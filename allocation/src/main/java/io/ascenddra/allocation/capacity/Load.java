package io.ascenddra.allocation.capacity;

import io.ascenddra.api.device.Capacity;
import io.ascenddra.api.node.Chip;

/** How full chips are, from 0 to 1, by whatever they will run out of first. */
public final class Load {
    private Load() {}

    public static double ofNode(NodeAllocations bookings) {
        return bookings.chips().stream()
                .mapToDouble(chip -> ofChip(bookings, chip))
                .average()
                .orElse(0);
    }

    public static double ofChip(NodeAllocations bookings, Chip chip) {
        double cores = 0;
        double memory = 0;
        double tenants = 0;
        for (ChipAllocation booking : bookings.on(chip.index())) {
            if (booking instanceof ChipAllocation.Share share) {
                cores += share.quota().cores() / 100.0;
                memory +=
                        (double) share.quota().memory().count() / chip.memory().count();
                tenants += 1.0 / Capacity.TENANTS_PER_CHIP;
            } else if (booking instanceof ChipAllocation.Partition vnpu) {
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
