package io.ascenddra.allocation.device;

import io.ascenddra.allocation.request.NodeConstraints;
import io.ascenddra.api.node.ConflictingPlugin;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Taint;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What is kept of a Node. {@link NodeState} explains the fields. */
public record NodeInfo(
        String name,
        String uid,
        Map<String, String> labels,
        List<Taint> taints,
        Map<String, Long> allocatable,
        @Nullable String conflictingResource) {
    private static final Taint CORDON = new Taint("NoSchedule", "node.kubernetes.io/unschedulable", null, null);

    public static NodeInfo of(Node node) {
        List<Taint> taints = new ArrayList<>();
        if (node.getSpec() != null) {
            taints.addAll(node.getSpec().getTaints());
            if (Boolean.TRUE.equals(node.getSpec().getUnschedulable())) {
                taints.add(CORDON);
            }
        }
        return new NodeInfo(
                node.getMetadata().getName(),
                node.getMetadata().getUid(),
                node.getMetadata().getLabels(),
                List.copyOf(taints),
                node.getStatus() == null
                        ? Map.of()
                        : NodeConstraints.thousandths(node.getStatus().getAllocatable()),
                ConflictingPlugin.resourceOn(node).orElse(null));
    }
}
