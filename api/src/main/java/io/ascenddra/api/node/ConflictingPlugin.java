package io.ascenddra.api.node;

import io.ascenddra.api.Quantities;
import io.fabric8.kubernetes.api.model.Node;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Another Ascend device plugin on a node. The two would give out the same chips, and it may destroy our vNPUs. */
public final class ConflictingPlugin {

    private ConflictingPlugin() {}

    /** One of its resources. The kubelet takes those to 0 as soon as it disconnects. */
    public static Optional<String> resourceOn(Node node) {
        return Stream.ofNullable(node.getStatus())
                .flatMap(status -> status.getAllocatable().entrySet().stream())
                .filter(resource -> resource.getKey().matches("huawei\\.com/(Ascend|npu|vnpu).*")
                        && Quantities.wholeNumber(resource.getValue()) > 0)
                .map(Map.Entry::getKey)
                .sorted()
                .findFirst();
    }

    /** Why the node's devices are withheld. It is short enough for a device attribute. */
    public static String reason(String resource) {
        return "another device plugin offers " + resource;
    }
}
