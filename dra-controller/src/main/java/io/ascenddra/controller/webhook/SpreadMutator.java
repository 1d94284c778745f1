package io.ascenddra.controller.webhook;

import static java.util.stream.Collectors.toSet;

import com.google.common.base.Strings;
import io.ascenddra.allocation.match.RequestResolver;
import io.ascenddra.allocation.request.Alternative;
import io.ascenddra.allocation.request.Demand;
import io.ascenddra.allocation.selector.CostBudget;
import io.ascenddra.api.claim.Claims;
import io.ascenddra.api.claim.Packing;
import io.ascenddra.api.device.Capacity;
import io.ascenddra.api.device.DeviceType;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Makes the shares and vNPUs of a pod that asks to be spread request a seat, which only steering provides. */
record SpreadMutator(KubernetesClient client, RequestResolver resolver) {
    private static final Set<Set<DeviceType>> SEATED = Set.of(Set.of(DeviceType.SHARE), Set.of(DeviceType.PARTITION));

    /** The pod is read first, so that the selectors of most claims are not evaluated before Kubernetes has checked them. */
    AdmissionResult claim(AdmissionRequest request) {
        ResourceClaim claim = request.objectAs(ResourceClaim.class);
        Demand demand = Demand.of(claim).withinLimits();
        boolean mayBeOurs = demand.alternatives().stream()
                .flatMap(alternative -> Stream.ofNullable(resolver.classes().get(alternative.deviceClass())))
                .anyMatch(resolver::mayServeNpus);
        if (!mayBeOurs || !ownerSpreads(claim, request.namespace())) {
            return AdmissionResult.ALLOWED;
        }
        CostBudget budget = new CostBudget();
        Set<String> seated = resolver.resolve(demand, budget).alternatives().stream()
                .filter(alternative -> !alternative.adminAccess() && SEATED.contains(alternative.types()))
                .map(Alternative::name)
                .collect(toSet());
        JsonNode changed = request.object().deepCopy();
        for (JsonNode entry : changed.at("/spec/devices/requests")) {
            String name = entry.path("name").asString("");
            addSeat(entry.path("exactly"), seated.contains(name));
            entry.path("firstAvailable")
                    .forEach(alternative -> addSeat(
                            alternative,
                            seated.contains(
                                    name + "/" + alternative.path("name").asString(""))));
        }
        return new AdmissionResult(changed, List.of());
    }

    private boolean ownerSpreads(ResourceClaim claim, String namespace) {
        return Claims.owningPod(claim)
                .filter(owner -> !Strings.isNullOrEmpty(owner.getName()))
                .map(owner -> client.pods()
                        .inNamespace(namespace)
                        .withName(owner.getName())
                        .get())
                .filter(pod -> Packing.of(pod.getMetadata().getAnnotations()).spreads())
                .isPresent();
    }

    private static void addSeat(JsonNode alternative, boolean wanted) {
        if (wanted && alternative.isObject()) {
            alternative.withObject("/capacity/requests").put(Capacity.SEATS, "1");
        }
    }
}
