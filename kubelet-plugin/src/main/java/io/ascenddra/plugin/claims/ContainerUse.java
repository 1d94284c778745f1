package io.ascenddra.plugin.claims;

import io.ascenddra.api.claim.Claims;
import io.ascenddra.plugin.ledger.Entry;
import io.ascenddra.plugin.ledger.Grant;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceRequestAllocationResult;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The devices that one container uses from the claim that is being prepared.
 *
 * @param finishesFirst true for an init container that is not a sidecar: it exits before the next container starts
 * @param otherNpus how many NPUs it uses from other claims; counted only if it also uses a vNPU
 */
record ContainerUse(String name, boolean finishesFirst, boolean privileged, List<Entry.Item> items, long otherNpus) {
    /** For each of the pod's containers, in the order in which they start. */
    static List<ContainerUse> of(
            Pod pod,
            String claim,
            List<Entry.Item> items,
            Function<String, List<DeviceRequestAllocationResult>> resultsOf) {
        List<ContainerUse> uses = new ArrayList<>();
        List<Container> init = pod.getSpec().getInitContainers();
        for (Container container : Stream.concat(init.stream(), pod.getSpec().getContainers().stream())
                .toList()) {
            List<Reference> references = Reference.all(pod, container);
            List<Entry.Item> own = items.stream()
                    .filter(item -> references.stream().anyMatch(reference -> reference.takes(claim, item.request())))
                    .toList();
            boolean hasVnpu = own.stream().anyMatch(item -> item.grant() instanceof Grant.Partition);
            uses.add(new ContainerUse(
                    container.getName(),
                    init.contains(container) && !"Always".equals(container.getRestartPolicy()),
                    container.getSecurityContext() != null
                            && Boolean.TRUE.equals(
                                    container.getSecurityContext().getPrivileged()),
                    own,
                    hasVnpu ? countOthers(references, claim, resultsOf) : 0));
        }
        return uses;
    }

    boolean has(Class<? extends Grant> kind) {
        return items.stream().anyMatch(item -> kind.isInstance(item.grant()));
    }

    private static long countOthers(
            List<Reference> references, String claim, Function<String, List<DeviceRequestAllocationResult>> resultsOf) {
        return references.stream()
                .filter(reference -> !reference.claim().equals(claim))
                .flatMap(reference -> resultsOf.apply(reference.claim()).stream()
                        .filter(result -> reference.takes(reference.claim(), Claims.mainRequest(result))))
                .count();
    }

    /** An entry of a container's {@code resources.claims}, with the ResourceClaim's real name. */
    private record Reference(String claim, @Nullable String request) {
        static List<Reference> all(Pod pod, Container container) {
            if (container.getResources() == null) {
                return List.of();
            }
            return container.getResources().getClaims().stream()
                    .flatMap(used -> pod.getSpec().getResourceClaims().stream()
                            .filter(declared -> declared.getName().equals(used.getName()))
                            .flatMap(declared -> Claims.nameOf(pod, declared).stream())
                            .map(name -> new Reference(name, used.getRequest())))
                    .toList();
        }

        boolean takes(String otherClaim, String otherRequest) {
            return claim.equals(otherClaim) && (request == null || request.isEmpty() || request.equals(otherRequest));
        }
    }
}
