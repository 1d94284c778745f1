package io.ascenddra.allocation.capacity;

import io.ascenddra.api.device.Capacity;
import io.ascenddra.api.node.Chip;

/** How full chips are, from 0 to 1, by whatever they will run out of first. */
public final class Utilization {
    private Utilization() {}

    public static double ofNode(NodeAllocations allocations) {
        return allocations.chips().stream()
                .mapToDouble(chip -> ofChip(allocations, chip))
                .average()
                .orElse(0);
    }

    public static double ofChip(NodeAllocations allocations, Chip chip) {
        double cores = 0;
        double memory = 0;
        double processes = 0;
        for (ChipAllocation allocation : allocations.on(chip.index())) {
            if (allocation instanceof ChipAllocation.Share share) {
                cores += (double) share.size().cores() / allocations.coresOnOffer(chip.index());
                memory += (double) share.size().memory().count() / chip.memory().count();
                processes += (double) share.size().processes() / Capacity.PROCESSES_PER_CHIP;
            } else if (allocation instanceof ChipAllocation.Partition vnpu) {
                cores += chip.splitting(allocations.catalog())
                        .template(vnpu.template())
                        .map(template -> (double) template.aiCores() / chip.aiCores())
                        .orElse(1.0);
            } else {
                return 1;
            }
        }
        return Math.min(1, Math.max(cores, Math.max(memory, processes)));
    }
}
