package io.ascenddra.controller.webhook;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import com.google.common.base.Strings;
import io.ascenddra.allocation.match.RequestResolver;
import io.ascenddra.allocation.request.Alternative;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.input.StrictReader;
import io.ascenddra.translation.pod.ChipPins;
import io.ascenddra.translation.pod.PodSpecCleanup;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Checks how the containers of a pod, or of a workload's template, use its claims. It warns of NPUs that no container
 * names, and refuses {@code nodeName}, the host's ids in {@code ASCEND_RT_VISIBLE_DEVICES}, and spare capacity beside
 * other NPUs. Translation has checked the claims that it made.
 */
record ClaimUseValidator(KubernetesClient client, RequestResolver resolver) {
    AdmissionResult check(AdmissionRequest request) {
        List<String> warnings = new ArrayList<>();
        request.forEachChangedPod(template -> {
            PodSpec pod = AdmissionRequest.convert(template.path("spec"), PodSpec.class);
            PodClaims claims = new PodClaims(client, resolver, request.namespace(), pod);
            SpareValidator.checkPod(pod, claims, resolver);
            // A named ResourceClaim may be allocated for another pod, and Kubernetes then adds this one to it.
            if (pod.getResourceClaims().stream()
                    .anyMatch(claim -> claim.getResourceClaimName() == null
                            && !claims.npuRequests(claim.getName()).isEmpty())) {
                PodSpecCleanup.refuseNodeName(template);
            }
            pod.getResourceClaims()
                    .forEach(claim -> unnamed(pod, claim.getName(), claims).ifPresent(warnings::add));
            PodClaims.containersOf(pod)
                    .forEach(container -> checkPin(container, claims).ifPresent(warnings::add));
        });
        return new AdmissionResult(null, warnings);
    }

    private static Optional<String> unnamed(PodSpec pod, String claim, PodClaims claims) {
        Set<String> named = PodClaims.containersOf(pod).stream()
                .flatMap(PodClaims::usesOf)
                .filter(use -> claim.equals(use.getName()))
                .map(use -> Strings.nullToEmpty(use.getRequest()))
                .collect(toSet());
        if (named.contains("")) {
            return Optional.empty();
        }
        return claims.npuRequests(claim).stream()
                .filter(not(named::contains))
                .findFirst()
                .map(request -> named.isEmpty()
                        ? "no container names claim %s, so the pod holds NPUs that it cannot use; add resources.claims: [{name: %<s}] to a container"
                                .formatted(claim)
                        : "no container names request %2$s of claim %1$s, so the pod holds NPUs that it cannot use; add {name: %1$s, request: %2$s} to a container's resources.claims"
                                .formatted(claim, request));
    }

    private static Optional<String> checkPin(Container container, PodClaims claims) {
        // An extended resource, which a template has until its pods are translated, may add chips.
        if (container.getEnv().stream().noneMatch(variable -> ChipPins.VARIABLE.equals(variable.getName()))
                || (container.getResources() != null
                        && container.getResources().getLimits().keySet().stream()
                                .anyMatch(name -> name.contains("/")))) {
            return Optional.empty();
        }
        String place = "container " + container.getName();
        try {
            return mostChips(claims.usedBy(container))
                    .flatMap(chips -> ChipPins.checkVariable(StrictReader.tree(container), chips))
                    .map(text -> place + ": " + text);
        } catch (RefusedException e) {
            throw e.in(place);
        }
    }

    /** Empty if the container has none, or if there is no bound: admin access and {@code All} reach any chip. */
    private static Optional<Long> mostChips(List<Optional<List<Alternative>>> uses) {
        long chips = 0;
        for (Optional<List<Alternative>> use : uses) {
            List<Alternative> wanted = use.orElse(List.of()).stream()
                    .filter(one -> !one.types().isEmpty())
                    .toList();
            if (use.isEmpty()
                    || wanted.stream()
                            .anyMatch(one -> one.adminAccess() || one.count().isEmpty())) {
                return Optional.empty();
            }
            chips += wanted.stream()
                    .collect(toMap(Alternative::request, one -> one.count().orElseThrow(), Math::max))
                    .values()
                    .stream()
                    .mapToLong(Integer::longValue)
                    .sum();
        }
        return Optional.of(chips).filter(count -> count > 0);
    }
}
