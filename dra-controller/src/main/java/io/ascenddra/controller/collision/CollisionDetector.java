package io.ascenddra.controller.collision;

import static java.util.stream.Collectors.groupingBy;

import io.ascenddra.allocation.capacity.ChipAllocation;
import io.ascenddra.allocation.capacity.NodeAllocations;
import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.request.AllocatedDevice;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.node.Chip;
import io.ascenddra.api.node.SpareOffer;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds the claims that the scheduler gave devices which the plugin will refuse. */
final class CollisionDetector {
    private CollisionDetector() {}

    /**
     * Returns the cause by claim UID. A prepared claim wins. Between two unprepared claims, the choice only has to be
     * stable. A borrower makes no other claim lose.
     */
    static Map<String, String> on(NodeDevices node) {
        Map<String, String> losers = new TreeMap<>();
        NodeAllocations held = node.prepared();
        Map<String, List<AllocatedDevice>> unprepared = node.state().serving()
                ? node.unprepared().stream()
                        .collect(groupingBy(AllocatedDevice::claimUid, TreeMap::new, Collectors.toList()))
                : Map.of();
        for (Map.Entry<String, List<AllocatedDevice>> claim : unprepared.entrySet()) {
            NodeAllocations with = held;
            for (AllocatedDevice allocation : claim.getValue()) {
                ChipAllocation wanted = node.chipAllocation(allocation);
                (wanted instanceof ChipAllocation.Loan loan ? notOffered(node, loan) : obstacle(with, wanted))
                        .or(() -> brokenLink(node, allocation))
                        .ifPresent(why -> losers.putIfAbsent(
                                claim.getKey(),
                                "device %s cannot be prepared: %s".formatted(allocation.device(), why)));
                with = allocation.isSpare() ? with : with.with(wanted);
            }
            held = losers.containsKey(claim.getKey()) ? held : with;
        }
        return losers;
    }

    /** The prepared loans of chips that have no spare device any more, by claim UID. The plugin may then not evict their pods. */
    static Map<String, String> loansLeftOn(NodeDevices node) {
        Map<String, String> left = new TreeMap<>();
        node.state()
                .report()
                .prepared()
                .forEach(prepared -> DeviceName.parse(prepared.device())
                        .filter(device -> device instanceof DeviceName.Spare
                                && node.layout().chip(device.chip()).isPresent()
                                && node.layout().device(device).isEmpty())
                        .ifPresent(device -> left.put(prepared.claimUid(), "lending is off")));
        return left;
    }

    /** The offer ended or shrank after the allocation. Which of several borrowers give way is for the plugin to decide. */
    private static Optional<String> notOffered(NodeDevices node, ChipAllocation.Loan loan) {
        SpareOffer offer = node.spare().offerOf(loan.chip());
        return node.held()
                .chip(loan.chip())
                .map(Chip::fault)
                .map(fault -> "its chip is unhealthy (" + fault + ")")
                .or(() -> Optional.ofNullable(offer.whyNone()).map(why -> "its chip lends nothing (" + why + ")"))
                .or(() -> Optional.of("its chip lends only " + offer.memory())
                        .filter(why -> offer.memory().compareTo(loan.size().memory()) < 0));
    }

    /** The link broke after the allocation, or the scheduler saw only some of the node's new slices. */
    private static Optional<String> brokenLink(NodeDevices node, AllocatedDevice allocation) {
        return node.held()
                .chip(allocation.device().chip())
                .map(Chip::brokenLink)
                .filter(why -> allocation.device().type().usesLinks() && hasAnotherChip(node, allocation))
                .map(why -> "its chip serves only pods with one chip (" + why + ")");
    }

    private static boolean hasAnotherChip(NodeDevices node, AllocatedDevice one) {
        return node.state().allocations().stream()
                .filter(other ->
                        other.claimUid().equals(one.claimUid()) || !Collections.disjoint(other.pods(), one.pods()))
                .map(AllocatedDevice::device)
                .anyMatch(other ->
                        other.type().usesLinks() && other.chip() != one.device().chip());
    }

    private static Optional<String> obstacle(NodeAllocations held, ChipAllocation wanted) {
        return held.chip(wanted.chip())
                .map(Chip::fault)
                .map(fault -> "its chip is unhealthy (" + fault + ")")
                .or(() -> held.chip(wanted.chip()).map(chip -> whyUnsupported(chip, wanted)))
                .or(() -> held.obstacleTo(wanted));
    }

    private static @Nullable String whyUnsupported(Chip chip, ChipAllocation wanted) {
        if (wanted instanceof ChipAllocation.Partition) {
            return chip.cannotSplit();
        }
        return wanted instanceof ChipAllocation.Share ? chip.cannotShare() : null;
    }
}
