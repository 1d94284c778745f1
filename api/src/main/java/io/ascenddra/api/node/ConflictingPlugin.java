package io.ascenddra.api.node;

import static java.util.Objects.requireNonNullElseGet;

import io.ascenddra.api.Quantities;
import io.ascenddra.api.claim.Claims;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodStatus;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Another Ascend device plugin on a node. The two would give out the same chips, and it may destroy our vNPUs. */
public final class ConflictingPlugin {
    private ConflictingPlugin() {}

    /** One of its resources, among Huawei's names. */
    public static Optional<String> resourceOn(Node node) {
        return resourceOn(node, name -> name.matches("huawei\\.com/([Aa]scend|npu|vnpu).*"));
    }

    /**
     * One of its resources. While it restarts, the kubelet takes them to 0 in {@code allocatable}, and keeps them in
     * {@code capacity} for 5 minutes.
     */
    public static Optional<String> resourceOn(Node node, Predicate<String> isNpuResource) {
        return first(
                Stream.ofNullable(node.getStatus())
                        .flatMap(status -> Stream.of(status.getAllocatable(), status.getCapacity())),
                isNpuResource);
    }

    /** Whether it is registered with the kubelet, and has a healthy chip. */
    public static boolean isAllocatableOn(Node node, Predicate<String> isNpuResource) {
        return first(Stream.of(node.getStatus().getAllocatable()), isNpuResource)
                .isPresent();
    }

    /** A resource that the pod has from such a plugin. The pod keeps its chips after the plugin has been removed. */
    public static Optional<String> resourceHeldBy(Pod pod, Predicate<String> isNpuResource) {
        PodStatus status = requireNonNullElseGet(pod.getStatus(), PodStatus::new);
        if (Claims.hasEnded(pod)) {
            return Optional.empty();
        }
        Predicate<String> isFromAClaim = name -> status.getExtendedResourceClaimStatus() != null
                && status.getExtendedResourceClaimStatus().getRequestMappings().stream()
                        .anyMatch(mapping -> name.equals(mapping.getResourceName()));
        return first(
                Stream.concat(pod.getSpec().getInitContainers().stream(), pod.getSpec().getContainers().stream())
                        .flatMap(container -> Stream.ofNullable(container.getResources()))
                        .map(resources -> resources.getLimits()),
                isNpuResource.and(isFromAClaim.negate()));
    }

    /** Why the node's devices are withheld. It is short enough for a device attribute. */
    public static String reason(String resource) {
        return "another device plugin offers " + resource;
    }

    private static Optional<String> first(Stream<Map<String, Quantity>> amounts, Predicate<String> isWanted) {
        return amounts.flatMap(map -> map.entrySet().stream())
                .filter(resource -> isWanted.test(resource.getKey()) && Quantities.wholeNumber(resource.getValue()) > 0)
                .map(Map.Entry::getKey)
                .sorted()
                .findFirst();
    }
}
