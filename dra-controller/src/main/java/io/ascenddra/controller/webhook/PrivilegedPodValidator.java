package io.ascenddra.controller.webhook;

import com.google.common.base.Strings;
import com.google.common.collect.Iterables;
import com.google.common.primitives.Ints;
import io.ascenddra.allocation.match.RequestResolver;
import io.ascenddra.allocation.request.Demand;
import io.ascenddra.allocation.selector.CostBudget;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.device.DeviceType;
import io.ascenddra.api.input.StrictReader;
import io.ascenddra.translation.pod.Privilege;
import io.ascenddra.translation.pod.TranslationMetadata;
import io.ascenddra.translation.request.ClusterHardware;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaimTemplate;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** Refuses a privileged container with a vNPU or a share. A claim that is created after its pod is checked by the plugin. */
record PrivilegedPodValidator(KubernetesClient client, RequestResolver resolver, Supplier<ClusterHardware> hardware) {
    AdmissionResult pod(AdmissionRequest request) {
        PodSpec pod = request.objectAs(Pod.class).getSpec();
        Map<String, Demand> claims = new HashMap<>();
        CostBudget budget = new CostBudget();
        List<String> warnings = new ArrayList<>();
        for (Container container : Iterables.concat(pod.getInitContainers(), pod.getContainers())) {
            if (container.getSecurityContext() != null
                    && Boolean.TRUE.equals(container.getSecurityContext().getPrivileged())
                    && container.getResources() != null) {
                Demand demand = container.getResources().getClaims().stream()
                        .map(use -> claims.computeIfAbsent(
                                        use.getName(),
                                        name -> resolver.resolve(demandOf(name, pod, request.namespace()), budget))
                                .mapRequests(
                                        found -> found.filter(alternative -> Strings.isNullOrEmpty(use.getRequest())
                                                || use.getRequest().equals(alternative.request()))))
                        .reduce(Demand.NONE, Demand::plus);
                String place = "container " + container.getName();
                try {
                    check(demand).ifPresent(warning -> warnings.add(place + ": " + warning));
                } catch (RefusedException e) {
                    throw e.in(place);
                }
            }
        }
        return new AdmissionResult(null, warnings);
    }

    private Optional<String> check(Demand demand) {
        boolean partOfChip = demand.alternatives().stream()
                .anyMatch(alternative ->
                        alternative.takesNpus() && !alternative.types().contains(DeviceType.CARD));
        if (!partOfChip && demand.fewestCards() == 0) {
            return Optional.empty();
        }
        ClusterHardware current = hardware.get();
        return Privilege.check(
                partOfChip,
                Ints.saturatedCast(demand.fewestCards()),
                current.topologies().keySet(),
                current);
    }

    /** Translation has checked the claims that it made. */
    private Demand demandOf(String name, PodSpec pod, String namespace) {
        return pod.getResourceClaims().stream()
                .filter(claim -> name.equals(claim.getName()) && !TranslationMetadata.isOurs(StrictReader.tree(claim)))
                .findFirst()
                .flatMap(claim -> claim.getResourceClaimName() != null
                        ? find(ResourceClaim.class, namespace, claim.getResourceClaimName())
                                .map(ResourceClaim::getSpec)
                        : find(ResourceClaimTemplate.class, namespace, claim.getResourceClaimTemplateName())
                                .map(template -> template.getSpec().getSpec()))
                .map(spec -> Demand.of(spec).withinLimits())
                .orElse(Demand.NONE);
    }

    private <T extends HasMetadata> Optional<T> find(Class<T> type, String namespace, String name) {
        return Optional.ofNullable(
                client.resources(type).inNamespace(namespace).withName(name).get());
    }
}
