package io.ascenddra.controller.webhook;

import io.ascenddra.allocation.match.RequestResolver;
import io.ascenddra.allocation.request.Alternative;
import io.ascenddra.allocation.request.PendingPod;
import io.ascenddra.allocation.selector.CostBudget;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.claim.Claims;
import io.ascenddra.api.device.DeviceType;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaimSpecBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Refuses a pod whose NPUs could never be prepared. The scheduler makes the claim for extended resources only as it
 * binds the pod, and a refusal of that claim would reach nobody but the scheduler.
 */
record PodValidator(
        KubernetesClient client,
        RequestResolver resolver,
        boolean lending,
        boolean dynamic,
        Supplier<ClaimSizeValidator> sizes) {
    private static final Set<DeviceType> VNPU = Set.of(DeviceType.PARTITION);

    void check(Pod pod, String namespace) {
        PodClaims claims = new PodClaims(client, resolver, namespace, pod.getSpec());
        SpareValidator spare = new SpareValidator(resolver, lending, dynamic);
        for (Container container : PodClaims.containersOf(pod.getSpec())) {
            try {
                Map<String, Alternative> resources = resolver.npuResources(container);
                SpareValidator.refuseResources(container, resolver);
                resources.values().forEach(wanted -> spare.refuseAmbiguous(wanted, new CostBudget()));
                resources.forEach(this::refuseShare);
                boolean userNamespace = Boolean.FALSE.equals(pod.getSpec().getHostUsers());
                if (userNamespace || !resources.isEmpty()) {
                    checkVnpus(
                            claims.usedBy(container).stream()
                                    .flatMap(Optional::stream)
                                    .flatMap(List::stream)
                                    .filter(Alternative::takesNpus)
                                    .toList(),
                            userNamespace);
                }
            } catch (RefusedException e) {
                throw e.in("container " + container.getName());
            }
        }
        PendingPod.of(pod)
                .map(resolver::extendedResources)
                .filter(demand -> !demand.requests().isEmpty())
                .ifPresent(demand -> {
                    sizes.get().check(demand);
                    new ClassRulesValidator(resolver)
                            .checkClaim(
                                    new ResourceClaimSpecBuilder()
                                            .withNewDevices()
                                            .endDevices()
                                            .build(),
                                    resolver.resolve(demand, new CostBudget()));
                });
    }

    private void refuseShare(String resource, Alternative wanted) {
        if (dynamic
                && wanted.types().contains(DeviceType.SHARE)
                && !wanted.types().contains(DeviceType.CARD)) {
            throw new RefusedException(
                    "%s asks for a share, which needs a memory quota, and an extended resource cannot give one; use a ResourceClaimTemplate of class %s with capacity.requests.memory"
                            .formatted(resource, wanted.deviceClass()));
        }
    }

    /** One of several alternatives may never be chosen, so those are left to the plugin. */
    private static void checkVnpus(List<Alternative> wanted, boolean userNamespace) {
        List<Alternative> certain =
                wanted.stream().filter(one -> one.name().equals(one.request())).toList();
        if (certain.stream().noneMatch(one -> one.types().equals(VNPU))) {
            return;
        }
        if (userNamespace) {
            throw new RefusedException(Claims.VNPU_IN_USER_NAMESPACE);
        }
        if (certain.stream().mapToLong(one -> one.count().orElse(1)).sum() > 1) {
            throw new RefusedException(
                    "it asks for a vNPU and another NPU, but a container with a vNPU can have no other; give each to its own container, or request cards or shares");
        }
    }
}
