package io.ascenddra.plugin.prepare;

import io.ascenddra.allocation.capacity.ChipAllocation;
import io.ascenddra.allocation.capacity.ChipUse;
import io.ascenddra.allocation.capacity.NodeAllocations;
import io.ascenddra.api.RefusedException;
import io.ascenddra.plugin.ledger.Entry;
import java.util.Optional;

/** The last guard against a chip being held in two ways, whatever the scheduler decided. */
final class Overbooking {
    private Overbooking() {}

    static void refuse(Entry wanted, boolean unprivilegedObserver, NodeAllocations held) {
        NodeAllocations bookings = held;
        for (Entry.Item item : wanted.items()) {
            Optional<ChipAllocation> booking = item.grant().booking(wanted.holder());
            if (booking.isPresent()) {
                bookings.obstacleTo(booking.get()).ifPresent(obstacle -> {
                    throw new RefusedException(
                            "device %s is not free: %s; wait, or delete the pod to have it placed again"
                                    .formatted(item.device(), obstacle));
                });
                bookings = bookings.with(booking.get());
            }
            ChipUse use = held.useOf(item.grant().chip());
            if (booking.isEmpty() && unprivilegedObserver && (use == ChipUse.WHOLE || use == ChipUse.PARTITIONED)) {
                throw new RefusedException(
                        "chip %d is in use (%s), and only a privileged container can look at it then; make the container with adminAccess privileged"
                                .formatted(item.grant().chip(), use));
            }
        }
    }
}
