package io.ascenddra.controller.translation;

import static java.util.stream.Collectors.toSet;

import io.ascenddra.allocation.device.NodeState;
import io.ascenddra.allocation.request.NodeConstraints;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.Serialization;
import io.ascenddra.controller.cache.VendorNode;
import io.ascenddra.translation.pod.PodTemplates;
import io.ascenddra.translation.pod.Translation;
import io.ascenddra.translation.request.VendorRequest;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/**
 * Says where a pod could run, in a cluster where some nodes still have another Ascend device plugin. What other pods
 * occupy is left out, since they end.
 *
 * @param theirs the nodes that have such a plugin
 * @param ours the nodes that have this driver's
 */
public record OtherPlugins(Supplier<List<VendorNode>> theirs, Supplier<Stream<NodeState>> ours) {

    private static final KubernetesSerialization JSON = Serialization.create();

    /** Whether the pod may be placed on one of their nodes, whatever it requests. */
    public boolean mayHost(JsonNode pod) {
        List<VendorNode> nodes = theirs.get();
        return !nodes.isEmpty() && nodes.stream().anyMatch(allowedBy(pod));
    }

    /** Whether one of their nodes could run the pod as it is. HAMi's nodes offer only the resource that counts chips. */
    public boolean canRun(JsonNode pod) {
        Set<String> requested = PodTemplates.containers(pod).stream()
                .flatMap(container -> Stream.of(container.at("/resources/limits"), container.at("/resources/requests")))
                .flatMap(amounts -> amounts.propertyNames().stream())
                .collect(toSet());
        List<VendorNode> nodes = offering(requested);
        return !nodes.isEmpty() && nodes.stream().anyMatch(allowedBy(pod));
    }

    /** Whether one of this driver's nodes could run the translated pod. */
    public boolean driverCanRun(Translation translation) {
        return ours.get()
                .filter(OtherPlugins::isServed)
                .filter(allowedBy(translation.pod()))
                .anyMatch(node -> translation.requests().stream().allMatch(request -> hasChips(node, request)));
    }

    /** Whether they offer one of the resources, while this driver serves no node. */
    public boolean aloneOffer(Collection<String> resources) {
        return !offering(resources).isEmpty() && ours.get().noneMatch(OtherPlugins::isServed);
    }

    private List<VendorNode> offering(Collection<String> resources) {
        return theirs.get().stream()
                .filter(node -> node.resources().stream().anyMatch(resources::contains))
                .toList();
    }

    private static boolean isServed(NodeState node) {
        return node.serving() && node.conflictingResource() == null;
    }

    private static boolean hasChips(NodeState node, VendorRequest request) {
        List<String> models = request.models();
        return node.report().chips().stream()
                        .filter(chip -> models.contains(chip.model()))
                        .count()
                >= request.count();
    }

    /** A mutating webhook sees a spec before it is validated. One that cannot be read will be refused in any case. */
    private static Predicate<NodeConstraints.Target> allowedBy(JsonNode pod) {
        String nodeName = pod.at("/spec/nodeName").asString("");
        if (!nodeName.isEmpty()) {
            return node -> node.name().equals(nodeName);
        }
        try {
            return NodeConstraints.of(JSON.convertValue(pod.path("spec"), PodSpec.class))::includes;
        } catch (RefusedException | JacksonException | IllegalArgumentException e) {
            return node -> true;
        }
    }
}
