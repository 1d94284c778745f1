package io.ascenddra.allocation.device;

import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.node.SpareOffer;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceTaint;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One device as it is to be published.
 *
 * @param withheld null while it is allocatable
 * @param counted whether it consumes its chip's counters
 * @param seats how many requests that take a seat it admits
 * @param taints those that DeviceTaintRules put on its chip's card
 * @param offer null for any device but a spare one
 */
public record DeviceState(
        NodeDevice device,
        @Nullable Withheld withheld,
        boolean counted,
        int seats,
        List<DeviceTaint> taints,
        @Nullable SpareOffer offer) {
    public DeviceName name() {
        return device.name();
    }
}
