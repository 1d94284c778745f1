package io.ascenddra.allocation.device;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toSet;

import io.ascenddra.allocation.request.AllocatedDevice;
import io.ascenddra.allocation.request.NodeConstraints;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.node.Chip;
import io.ascenddra.api.node.NodeReport;
import io.ascenddra.api.node.PreparedDevice;
import io.ascenddra.api.node.Vnpu;
import io.fabric8.kubernetes.api.model.Taint;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A node that has an NpuNode.
 *
 * @param taints with one for a cordon
 * @param conflictingResource a resource that another Ascend device plugin offers there
 * @param serving whether its plugin can prepare a claim now
 * @param taintRules those that name no other node's pool
 * @param reservedChips those that are withheld for a waiting pod
 */
public record NodeState(
        String name,
        String uid,
        Map<String, String> labels,
        List<Taint> taints,
        Map<String, Long> allocatable,
        @Nullable String conflictingResource,
        boolean serving,
        NodeReport report,
        Set<AllocatedDevice> allocations,
        List<TaintRule> taintRules,
        Set<Integer> reservedChips)
        implements NodeConstraints.Target {

    public static final int MAX_CHIPS = 128;

    public static boolean isValid(NodeReport report) {
        return report.chips().size() <= MAX_CHIPS
                && report.chips().stream().map(Chip::index).distinct().count()
                        == report.chips().size();
    }

    /** Throws a {@link RefusedException} for a report that no plugin could have written. */
    public static NodeState of(
            NodeInfo node,
            NodeReport report,
            Predicate<String> isPodReady,
            Set<AllocatedDevice> allocations,
            Collection<TaintRule> clusterRules,
            Collection<ChipReservation> reservations) {
        if (!isValid(report)) {
            throw new RefusedException(
                    "two chips have the same index, or there are more than %d; restart the node's plugin, which writes the report again"
                            .formatted(MAX_CHIPS));
        }
        boolean serving = report.phase() == NodeReport.Phase.SERVING
                && (report.pluginPod() == null || isPodReady.test(report.pluginPod()));
        return new NodeState(
                node.name(),
                node.uid(),
                node.labels(),
                node.taints(),
                node.allocatable(),
                node.conflictingResource(),
                serving,
                report,
                allocations,
                clusterRules.stream()
                        .filter(rule ->
                                rule.pool() == null || rule.pool().startsWith(NodeLayout.poolPrefix(node.name())))
                        .sorted(comparing(TaintRule::name))
                        .toList(),
                ChipReservation.withheldOn(node, reservations));
    }

    /** The node once only these allocations are left, and the plugin has released all others. */
    NodeState retaining(Predicate<AllocatedDevice> kept) {
        Set<AllocatedDevice> left = allocations.stream().filter(kept).collect(toSet());
        Set<String> claims = left.stream().map(AllocatedDevice::claimUid).collect(toSet());
        List<PreparedDevice> prepared = report.prepared().stream()
                .filter(device -> claims.contains(device.claimUid()))
                .toList();
        List<Vnpu> vnpus = report.vnpus().stream()
                .filter(vnpu -> vnpu.foreign()
                        || prepared.stream().anyMatch(device -> Objects.equals(device.vnpuId(), vnpu.id())))
                .toList();
        NodeReport after = new NodeReport(
                report.phase(),
                report.message(),
                report.pluginPod(),
                report.driverVersion(),
                report.summary(),
                report.chips(),
                prepared,
                vnpus,
                report.resets(),
                report.spare());
        return new NodeState(
                name,
                uid,
                labels,
                taints,
                allocatable,
                conflictingResource,
                serving,
                after,
                left,
                taintRules,
                reservedChips);
    }
}
