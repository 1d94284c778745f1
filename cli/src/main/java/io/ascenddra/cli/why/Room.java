package io.ascenddra.cli.why;

import io.ascenddra.allocation.capacity.ChipAllocation;
import io.ascenddra.allocation.capacity.NodeAllocations;
import io.ascenddra.allocation.request.NodeConstraints;
import io.ascenddra.api.claim.ShareSize;
import io.ascenddra.cli.doctor.PublishedDevice;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.Taint;
import io.fabric8.kubernetes.api.model.resource.v1.Device;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceRequestAllocationResult;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One node's devices. Each booking is held in the name of its device. */
record Room(
        String name,
        Map<String, String> labels,
        List<Taint> taints,
        List<PublishedDevice> wares,
        NodeAllocations bookings)
        implements NodeConstraints.Place {
    static Room of(Node node, NodeAllocations empty, List<Device> devices) {
        List<Taint> taints = node.getSpec() == null ? List.of() : node.getSpec().getTaints();
        return new Room(
                node.getMetadata().getName(),
                node.getMetadata().getLabels(),
                taints,
                devices.stream()
                        .flatMap(device -> PublishedDevice.of(device).stream())
                        .toList(),
                empty);
    }

    Room less(List<DeviceRequestAllocationResult> allocated) {
        Room rest = this;
        for (DeviceRequestAllocationResult result : allocated) {
            for (PublishedDevice ware : wares) {
                if (ware.name().toString().equals(result.getDevice())) {
                    rest = rest.with(ware.booking(result.getConsumedCapacity()));
                }
            }
        }
        return rest;
    }

    /** What is left after as much of the need as fits. */
    Room take(Need need) {
        Room rest = this;
        int count = need.countOn(this);
        for (PublishedDevice ware : need.matching(this)) {
            if (takenBy(rest) < count && rest.admits(ware, need.capacities())) {
                rest = rest.with(ware.booking(need.capacities()));
            }
        }
        return rest;
    }

    /** How many of the need's devices fit. */
    int fitting(Need need) {
        return takenBy(take(need));
    }

    boolean satisfies(Need need) {
        return fitting(need) == need.countOn(this);
    }

    /** The most that a claim could get of the device now. */
    Optional<ShareSize> free(PublishedDevice ware) {
        if (!admits(ware, Map.of())) {
            return Optional.empty();
        }
        ShareSize left = ware.size();
        for (ChipAllocation booking : bookings.on(ware.name().chip())) {
            if (ware.isDivisible() && booking instanceof ChipAllocation.Share share) {
                left = new ShareSize(
                        left.cores() - share.quota().cores(),
                        left.memory().minus(share.quota().memory()));
            }
        }
        return Optional.of(left);
    }

    /** The same node with nothing taken or withheld. */
    Room idle() {
        List<PublishedDevice> all = wares.stream()
                .map(ware -> new PublishedDevice(ware.name(), ware.device(), null))
                .toList();
        return new Room(name, labels, taints, all, bookings.without(any -> true));
    }

    private boolean admits(PublishedDevice ware, Map<String, Quantity> capacities) {
        boolean taken = !ware.isDivisible()
                && bookings.held().stream()
                        .anyMatch(held -> held.holder().equals(ware.name().toString()));
        return ware.withheld() == null
                && !taken
                && ware.holds(capacities)
                && bookings.obstacleTo(ware.booking(capacities)).isEmpty();
    }

    private int takenBy(Room later) {
        return later.bookings.held().size() - bookings.held().size();
    }

    private Room with(ChipAllocation booking) {
        return new Room(name, labels, taints, wares, bookings.with(booking));
    }
}
