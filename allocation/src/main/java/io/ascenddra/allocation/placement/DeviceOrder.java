package io.ascenddra.allocation.placement;

import static java.util.Comparator.comparing;

import io.ascenddra.allocation.capacity.ChipUse;
import io.ascenddra.allocation.device.NodeDevice;
import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.request.Alternative;
import io.ascenddra.api.device.DeviceType;
import java.util.List;

/** Which devices of one type a request tries, and in which order. */
public interface DeviceOrder {
    /** What the scheduler will do. Of a steered node's shares, those in use are the ones that are allocatable. */
    DeviceOrder SCHEDULER = (alternative, type, node) -> type == DeviceType.SHARE && node.steered()
            ? node.devices(type).stream()
                    .sorted(comparing(share -> node.held().useOf(share.chip().index()) == ChipUse.IDLE))
                    .toList()
            : node.devices(type);

    List<NodeDevice> candidates(Alternative alternative, DeviceType type, NodeDevices node);
}
