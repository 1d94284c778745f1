package io.ascenddra.controller.webhook;

import static java.util.function.Predicate.not;

import com.google.common.base.Strings;
import io.ascenddra.allocation.match.RequestResolver;
import io.ascenddra.allocation.request.Alternative;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.device.DeviceType;
import io.ascenddra.translation.pod.Privilege;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.ResourceClaim;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.List;
import java.util.Optional;

/** Refuses a privileged container that could not be confined to its devices. A claim that is created after its pod is checked by the plugin. */
record PrivilegedPodValidator(KubernetesClient client, RequestResolver resolver) {
    AdmissionResult pod(AdmissionRequest request) {
        request.forEachChangedPod(
                pod -> check(AdmissionRequest.convert(pod.path("spec"), PodSpec.class), request.namespace()));
        return AdmissionResult.ALLOWED;
    }

    private void check(PodSpec pod, String namespace) {
        PodClaims claims = new PodClaims(client, resolver, namespace, pod);
        List<Container> containers = PodClaims.containersOf(pod);
        List<ResourceClaim> unprivileged = containers.stream()
                .filter(not(PodClaims::isPrivileged))
                .flatMap(PodClaims::usesOf)
                .toList();
        for (Container container :
                containers.stream().filter(PodClaims::isPrivileged).toList()) {
            List<Alternative> wanted = claims.usedBy(container).stream()
                    .flatMap(Optional::stream)
                    .flatMap(List::stream)
                    .toList();
            if (wanted.stream().anyMatch(one -> one.takesNpus() && !one.types().contains(DeviceType.CARD))) {
                throw Privilege.refusalOfPartOfChip().in("container " + container.getName());
            }
            boolean needsConfinement = wanted.stream().noneMatch(Alternative::adminAccess)
                    && (wanted.stream().anyMatch(Alternative::takesNpus)
                            || PodClaims.usesOf(container).anyMatch(use -> claims.isTranslated(use.getName())));
            if (needsConfinement
                    && resolver.npuResources(container).isEmpty()
                    && PodClaims.usesOf(container)
                            .allMatch(use -> unprivileged.stream().anyMatch(other -> covers(other, use)))) {
                throw new RefusedException(
                        "container %s is privileged and has the same cards as a container that is not, so it cannot be confined to them; remove privileged, which cards do not need, or make both privileged"
                                .formatted(container.getName()));
            }
        }
    }

    private static boolean covers(ResourceClaim wide, ResourceClaim narrow) {
        return wide.getName().equals(narrow.getName())
                && (Strings.isNullOrEmpty(wide.getRequest())
                        || wide.getRequest().equals(narrow.getRequest()));
    }
}
