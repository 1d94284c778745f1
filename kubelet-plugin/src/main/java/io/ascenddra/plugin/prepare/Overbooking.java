package io.ascenddra.plugin.prepare;

import io.ascenddra.allocation.capacity.ChipAllocation;
import io.ascenddra.allocation.capacity.ChipUse;
import io.ascenddra.allocation.capacity.NodeAllocations;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.claim.Claims;
import io.ascenddra.plugin.ledger.Entry;
import java.util.Optional;

/** Refuses a prepare that would overbook a chip, whatever the scheduler decided. */
final class Overbooking {
    private Overbooking() {}

    static void refuse(Entry wanted, boolean unprivilegedAdminAccess, NodeAllocations held) {
        NodeAllocations allocations = held;
        for (Entry.Item item : wanted.items()) {
            Optional<ChipAllocation> allocation = item.grant().allocation(wanted.holder());
            if (allocation.isPresent()) {
                allocations.obstacleTo(allocation.get()).ifPresent(obstacle -> {
                    throw new RefusedException("device %s is not free: %s; wait, or ".formatted(item.device(), obstacle)
                            + Claims.RESCHEDULE);
                });
                allocations = allocations.with(allocation.get());
            }
            ChipUse use = held.useOf(item.grant().chip());
            if (allocation.isEmpty()
                    && unprivilegedAdminAccess
                    && (use == ChipUse.WHOLE || use == ChipUse.PARTITIONED)) {
                throw new RefusedException(
                        "chip %d is in use (%s), and only a privileged container can open it then; make the container with adminAccess privileged"
                                .formatted(item.grant().chip(), use));
            }
        }
    }
}
