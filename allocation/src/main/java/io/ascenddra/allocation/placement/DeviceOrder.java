package io.ascenddra.allocation.placement;

import io.ascenddra.allocation.device.NodeDevice;
import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.request.Alternative;
import io.ascenddra.api.device.DeviceType;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.Predicate;

/** Which devices of one type a request tries, and in which order. */
public interface DeviceOrder {
    /** What the scheduler will do. */
    DeviceOrder SCHEDULER = (alternative, type, node) -> node.devices(type).stream()
            .filter(device -> !node.isReserved(device))
            .toList();

    /** What it would do if only these chips were allocatable, reserved or not. */
    static DeviceOrder onChips(IntPredicate chips) {
        return (alternative, type, node) -> node.devices(type).stream()
                .filter(device -> chips.test(device.chip().index()))
                .toList();
    }

    default DeviceOrder only(Predicate<NodeDevice> kept) {
        return (alternative, type, node) ->
                candidates(alternative, type, node).stream().filter(kept).toList();
    }

    List<NodeDevice> candidates(Alternative alternative, DeviceType type, NodeDevices node);
}
