package io.ascenddra.allocation.placement;

import io.ascenddra.allocation.device.NodeDevice;
import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.request.Alternative;
import io.ascenddra.api.device.DeviceType;
import java.util.List;

/** Which devices of one type a request tries, and in which order. */
public interface DeviceOrder {
    /** What the scheduler will do. */
    DeviceOrder SCHEDULER = (alternative, type, node) -> node.devices(type);

    List<NodeDevice> candidates(Alternative alternative, DeviceType type, NodeDevices node);
}
