package io.ascenddra.allocation.why;

import io.ascenddra.allocation.device.NodeState;
import io.ascenddra.allocation.request.PodRef;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Who reads an answer: a tenant of one namespace, or with null, someone who may list every pod. */
public record Audience(@Nullable String namespace) {
    public static final Audience OPERATOR = new Audience(null);

    String names(List<PodRef> pods) {
        List<String> known = pods.stream()
                .filter(pod -> namespace == null || namespace.equals(pod.namespace()))
                .map(PodRef::toString)
                .toList();
        return Stream.concat(
                        known.stream(),
                        Stream.of("pods of other namespaces").filter(rest -> known.size() < pods.size()))
                .collect(Collectors.joining(", "));
    }

    /** The cause can quote the plugin's log, which names any namespace's claims. */
    Answer stopped(NodeState node, String more) {
        return Answer.waits(
                "The plugin on %s offers nothing%s.%s"
                        .formatted(
                                node.name(),
                                namespace == null ? ": " + node.report().message() : "",
                                more),
                "An administrator has to repair that; kubectl npu doctor lists every such node.");
    }
}
