package io.ascenddra.controller.webhook;

import com.google.common.base.Strings;
import io.ascenddra.allocation.match.RequestResolver;
import io.ascenddra.allocation.request.Alternative;
import io.ascenddra.allocation.request.Demand;
import io.ascenddra.allocation.selector.CostBudget;
import io.ascenddra.api.input.StrictReader;
import io.ascenddra.translation.pod.TranslationMetadata;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PodResourceClaim;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaimTemplate;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds what the containers of one pod get through their claims. It reads each claim or template once. */
final class PodClaims {
    private final KubernetesClient client;
    private final RequestResolver resolver;
    private final String namespace;
    private final PodSpec pod;
    private final CostBudget budget = new CostBudget();
    private final Map<String, Optional<Demand>> demands = new HashMap<>();

    PodClaims(KubernetesClient client, RequestResolver resolver, String namespace, PodSpec pod) {
        this.client = client;
        this.resolver = resolver;
        this.namespace = namespace;
        this.pod = pod;
    }

    /**
     * For each of the container's claims, the resolved alternatives that it uses. An entry is empty for a claim that
     * does not exist yet, and for one that translation has made and checked. Its extended resources come last, each as a claim. */
    List<Optional<List<Alternative>>> usedBy(Container container) {
        Stream<Optional<List<Alternative>>> claims = usesOf(container)
                .map(use -> demands.computeIfAbsent(use.getName(), this::read)
                        .map(demand -> demand.alternatives().stream()
                                .filter(alternative -> Strings.isNullOrEmpty(use.getRequest())
                                        || use.getRequest().equals(alternative.request()))
                                .toList()));
        return Stream.concat(
                        claims,
                        resolver.npuResources(container).values().stream().map(wanted -> Optional.of(List.of(wanted))))
                .toList();
    }

    /** The claim's requests that may get this driver's devices. None for a claim that {@link #usedBy} cannot read. */
    List<String> npuRequests(String claim) {
        return demands.computeIfAbsent(claim, this::read).stream()
                .flatMap(demand -> demand.alternatives().stream())
                .filter(alternative -> !alternative.types().isEmpty())
                .map(Alternative::request)
                .distinct()
                .toList();
    }

    /** Of all the pod's claims that {@link #usedBy} can read. */
    Demand all() {
        return pod.getResourceClaims().stream()
                .flatMap(claim -> demands.computeIfAbsent(claim.getName(), this::read).stream())
                .reduce(Demand.NONE, Demand::plus);
    }

    boolean mayGetNpus(Container container) {
        return usedBy(container).stream()
                .anyMatch(use -> use.isEmpty()
                        || use.get().stream().anyMatch(wanted -> !wanted.types().isEmpty()));
    }

    static List<Container> containersOf(PodSpec pod) {
        return Stream.concat(pod.getInitContainers().stream(), pod.getContainers().stream())
                .toList();
    }

    static Stream<io.fabric8.kubernetes.api.model.ResourceClaim> usesOf(Container container) {
        return Stream.ofNullable(container.getResources()).flatMap(resources -> resources.getClaims().stream());
    }

    boolean isTranslated(String name) {
        return named(name).anyMatch(PodClaims::madeByTranslation);
    }

    static boolean isPrivileged(Container container) {
        return container.getSecurityContext() != null
                && Boolean.TRUE.equals(container.getSecurityContext().getPrivileged());
    }

    private Optional<Demand> read(String name) {
        return named(name)
                .filter(claim -> !madeByTranslation(claim))
                .findFirst()
                .flatMap(claim -> claim.getResourceClaimName() != null
                        ? find(ResourceClaim.class, claim.getResourceClaimName())
                                .map(ResourceClaim::getSpec)
                        : find(ResourceClaimTemplate.class, claim.getResourceClaimTemplateName())
                                .map(template -> template.getSpec().getSpec()))
                .map(spec -> resolver.resolve(Demand.of(spec).withinLimits(), budget));
    }

    private Stream<PodResourceClaim> named(String name) {
        return pod.getResourceClaims().stream().filter(claim -> name.equals(claim.getName()));
    }

    private static boolean madeByTranslation(PodResourceClaim claim) {
        return TranslationMetadata.isOurs(StrictReader.tree(claim));
    }

    private <T extends HasMetadata> Optional<T> find(Class<T> type, String name) {
        return Optional.ofNullable(
                client.resources(type).inNamespace(namespace).withName(name).get());
    }
}
