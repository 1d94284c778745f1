package io.ascenddra.controller.webhook;

import io.ascenddra.allocation.request.Alternative;
import io.ascenddra.allocation.selector.SelectorEvaluator;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.catalog.Catalog;
import io.ascenddra.api.device.DeviceType;
import io.ascenddra.api.input.Spelling;
import io.ascenddra.controller.translation.FleetView;
import io.ascenddra.translation.pod.PodTemplates;
import io.ascenddra.translation.pod.Privilege;
import io.ascenddra.translation.pod.TranslationMetadata;
import io.ascenddra.translation.request.ClusterHardware;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceRequest;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaimSpec;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaimTemplate;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The checks of claims and their pods that need more than the one object, which is all that the chart's policies see. */
public record ClaimValidator(KubernetesClient client, Catalog catalog, SelectorEvaluator selectors, FleetView view) {
    public AdmissionResult claim(AdmissionRequest review) {
        JsonNode spec = review.object().at(review.kind().equals("ResourceClaim") ? "/spec" : "/spec/spec");
        List<DeviceRequest> requests = spec.at("/devices/requests")
                .valueStream()
                .map(request -> client.getKubernetesSerialization().convertValue(request, DeviceRequest.class))
                .toList();
        requests.stream()
                .flatMap(request -> Alternative.alternatives(request).stream())
                .forEach(this::refuseMisspeltClass);
        return new AdmissionResult(
                null,
                ClaimSizes.of(catalog, selectors, view.fleet(), view.chips()).check(requests));
    }

    /** A claim that is made after its pod is checked by the plugin instead. */
    public AdmissionResult privilegedPod(AdmissionRequest review) {
        List<String> warnings = new ArrayList<>();
        for (JsonNode container : PodTemplates.containers(review.object())) {
            if (container.at("/securityContext/privileged").asBoolean(false)) {
                List<List<Alternative>> requests = container
                        .at("/resources/claims")
                        .valueStream()
                        .flatMap(use -> requestsOf(use, review))
                        .map(Alternative::alternatives)
                        .toList();
                String place = "container " + container.path("name").asString("");
                try {
                    checkPrivileged(requests, view.fleet()).ifPresent(warning -> warnings.add(place + ": " + warning));
                } catch (RefusedException e) {
                    throw e.in(place);
                }
            }
        }
        return new AdmissionResult(null, warnings);
    }

    private void refuseMisspeltClass(Alternative ask) {
        String nearest = Spelling.nearest(ask.deviceClass(), ClaimSizes.CLASSES.keySet());
        if (!nearest.equals(ask.deviceClass())
                && Spelling.distance(ask.deviceClass(), nearest) <= 2
                && view.inventory().deviceClass(ask.deviceClass()) == null) {
            throw new RefusedException("request %s: there is no DeviceClass %s; did you mean %s?"
                    .formatted(ask.name(), ask.deviceClass(), nearest));
        }
    }

    private static Optional<String> checkPrivileged(List<List<Alternative>> requests, ClusterHardware fleet) {
        boolean slice = requests.stream()
                .flatMap(List::stream)
                .anyMatch(ask -> !ask.adminAccess()
                        && ClaimSizes.CLASSES.getOrDefault(ask.deviceClass(), DeviceType.CARD) != DeviceType.CARD);
        int cards = requests.stream()
                .mapToInt(asks ->
                        asks.stream().mapToInt(ClaimSizes::cardsOf).min().orElse(0))
                .sum();
        return slice || cards > 0
                ? Privilege.check(slice, cards, fleet.servers().keySet(), fleet)
                : Optional.empty();
    }

    /** Translation has checked its own. */
    private Stream<DeviceRequest> requestsOf(JsonNode use, AdmissionRequest review) {
        String only = use.path("request").asString("");
        return review.object()
                .at("/spec/resourceClaims")
                .valueStream()
                .filter(claim -> claim.path("name").equals(use.path("name")) && !TranslationMetadata.isOurs(claim))
                .flatMap(claim -> specOf(claim, review.namespace()).stream())
                .flatMap(spec -> spec.getDevices().getRequests().stream())
                .filter(request -> only.isEmpty() || only.equals(request.getName()));
    }

    private Optional<ResourceClaimSpec> specOf(JsonNode claim, String namespace) {
        if (claim.has("resourceClaimName")) {
            return find(ResourceClaim.class, namespace, claim.path("resourceClaimName"))
                    .map(ResourceClaim::getSpec);
        }
        return find(ResourceClaimTemplate.class, namespace, claim.path("resourceClaimTemplateName"))
                .map(template -> template.getSpec().getSpec());
    }

    private <T extends HasMetadata> Optional<T> find(Class<T> type, String namespace, JsonNode name) {
        return Optional.ofNullable(client.resources(type)
                .inNamespace(namespace)
                .withName(name.asString())
                .get());
    }
}
