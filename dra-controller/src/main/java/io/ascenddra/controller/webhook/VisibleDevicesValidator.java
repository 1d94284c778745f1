package io.ascenddra.controller.webhook;

import com.google.common.base.Strings;
import io.ascenddra.allocation.match.RequestResolver;
import io.ascenddra.api.Quantities;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.settings.Legacy;
import io.ascenddra.controller.translation.OtherPlugins;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Refuses a container that names chips in {@code ASCEND_VISIBLE_DEVICES} and requests none. With the vendor's runtime it
 * would get other pods' chips, and without it nothing. Another plugin's nodes keep that plugin's rules.
 */
record VisibleDevicesValidator(KubernetesClient client, RequestResolver resolver, Legacy legacy, OtherPlugins others) {
    private static final String VARIABLE = "ASCEND_VISIBLE_DEVICES";
    private static final Set<String> NO_DEVICE = Set.of("", "void");

    AdmissionResult pod(AdmissionRequest request) {
        request.forEachChangedPod(pod -> {
            if (!others.mayHost(pod)) {
                check(AdmissionRequest.convert(pod.path("spec"), PodSpec.class), request);
            }
        });
        return AdmissionResult.ALLOWED;
    }

    private void check(PodSpec pod, AdmissionRequest request) {
        boolean podExists = request.isUpdate() && request.kind().equals("Pod");
        PodClaims claims = new PodClaims(client, resolver, request.namespace(), pod);
        for (Container container : podExists ? newEphemeralContainers(request) : PodClaims.containersOf(pod)) {
            // A privileged container has every device node in any case, as monitors need.
            if (namesChips(container) && !PodClaims.isPrivileged(container) && !mayGetNpus(container, claims)) {
                throw new RefusedException(
                        "container %s: %s is set, but the container requests no NPU; remove the variable, and give the container a claim or a resource such as huawei.com/npu: 1"
                                .formatted(container.getName(), VARIABLE));
            }
        }
    }

    /** The chart sends no update of a pod but the one that adds them, at the end of the list. */
    private static List<Container> newEphemeralContainers(AdmissionRequest request) {
        String list = "/spec/ephemeralContainers";
        return request.object()
                .at(list)
                .valueStream()
                .skip(request.oldObject().at(list).size())
                .map(container -> AdmissionRequest.convert(container, Container.class))
                .toList();
    }

    private static boolean namesChips(Container container) {
        return container.getEnv().stream()
                .anyMatch(variable -> VARIABLE.equals(variable.getName())
                        && (variable.getValueFrom() != null
                                || !NO_DEVICE.contains(Strings.nullToEmpty(variable.getValue()))));
    }

    private boolean mayGetNpus(Container container, PodClaims claims) {
        return Stream.ofNullable(container.getResources())
                        .flatMap(resources -> resources.getLimits().entrySet().stream())
                        .anyMatch(
                                limit -> legacy.mayName(limit.getKey()) && Quantities.wholeNumber(limit.getValue()) > 0)
                || claims.mayGetNpus(container);
    }
}
