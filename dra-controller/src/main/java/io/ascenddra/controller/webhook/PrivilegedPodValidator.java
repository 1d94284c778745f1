package io.ascenddra.controller.webhook;

import com.google.common.collect.Iterables;
import io.ascenddra.allocation.match.RequestResolver;
import io.ascenddra.api.device.DeviceType;
import io.ascenddra.translation.pod.Privilege;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.List;
import java.util.Optional;

/** Refuses a privileged container with a vNPU or a share. A claim that is created after its pod is checked by the plugin. */
record PrivilegedPodValidator(KubernetesClient client, RequestResolver resolver) {
    AdmissionResult pod(AdmissionRequest request) {
        PodSpec pod = request.objectAs(Pod.class).getSpec();
        PodClaims claims = new PodClaims(client, resolver, request.namespace(), pod);
        for (Container container : Iterables.concat(pod.getInitContainers(), pod.getContainers())) {
            if (PodClaims.isPrivileged(container)
                    && claims.usedBy(container).stream()
                            .flatMap(Optional::stream)
                            .flatMap(List::stream)
                            .anyMatch(wanted ->
                                    wanted.takesNpus() && !wanted.types().contains(DeviceType.CARD))) {
                throw Privilege.refusalOfPartOfChip().in("container " + container.getName());
            }
        }
        return AdmissionResult.ALLOWED;
    }
}
