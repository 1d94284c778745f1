package io.ascenddra.controller;

import io.ascenddra.allocation.request.RequestResolver;
import io.ascenddra.allocation.selector.SelectorEvaluator;
import io.ascenddra.api.claim.Claims;
import io.ascenddra.api.claim.Packing;
import io.ascenddra.api.device.Capacity;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.controller.cache.ClusterCache;
import io.ascenddra.controller.extender.ExtenderServer;
import io.ascenddra.controller.extender.NodeScorer;
import io.ascenddra.controller.quota.ClaimUsageCalculator;
import io.ascenddra.controller.quota.QuotaAdmission;
import io.ascenddra.controller.quota.QuotaStatusReconciler;
import io.ascenddra.controller.webhook.AdmissionRequest;
import io.ascenddra.controller.webhook.AdmissionResult;
import io.ascenddra.controller.webhook.ClassRulesValidator;
import io.ascenddra.controller.webhook.SpreadMutator;
import io.ascenddra.controller.webhook.Webhook;
import io.ascenddra.daemon.Route;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceClass;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaimTemplate;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** Puts together what lets teams share a cluster: packing, class rules and quotas. Every replica serves them. */
public final class Teams {
    private final KubernetesClient client;
    private final ClusterCache inventory;
    private final RequestResolver classes;
    private final ClassRulesValidator rules;
    private final QuotaAdmission quotas;

    /** Returns once it has what it needs to answer. */
    Teams(
            Settings settings,
            KubernetesClient client,
            String namespace,
            ClusterCache inventory,
            SelectorEvaluator selectors) {
        this.client = client;
        this.inventory = inventory;
        classes = new RequestResolver(selectors, inventory::deviceClass);
        rules = new ClassRulesValidator(classes);
        quotas = new QuotaAdmission(
                client,
                namespace,
                () -> new ClaimUsageCalculator(classes, inventory::site, inventory::kindsOfNode),
                settings.legacy()::mayName);
        inventory.onClaim(quotas::noteClaim);
    }

    public Map<String, Route> routes() {
        Webhook check = new Webhook(this::check);
        return Map.of("/seats", new Webhook(this::seat), "/class-rules", check, "/quotas", check, "/new-quotas", check);
    }

    void serveScores(int port) throws IOException {
        ExtenderServer.start(new InetSocketAddress(port), new NodeScorer(classes, inventory::site, inventory::claim));
    }

    /** For the leader alone. */
    void keepQuotas() {
        new QuotaStatusReconciler(client, quotas).start();
    }

    private AdmissionResult check(AdmissionRequest review) {
        switch (review.kind()) {
            case "DeviceClass" -> rules.checkClass(read(review, DeviceClass.class));
            case "ResourceClaimTemplate" ->
                rules.checkClaim(
                        read(review, ResourceClaimTemplate.class).getSpec().getSpec());
            case "Pod" -> quotas.admit(read(review, Pod.class), review.dryRun());
            default -> {
                // The rules first, so that a claim which they refuse reserves nothing.
                ResourceClaim claim = read(review, ResourceClaim.class);
                rules.checkClaim(claim.getSpec());
                quotas.admit(claim, review.isByClaimController(), review.dryRun());
            }
        }
        return AdmissionResult.ALLOWED;
    }

    private AdmissionResult seat(AdmissionRequest review) {
        ResourceClaim claim = read(review, ResourceClaim.class);
        List<String> requests = SpreadMutator.paths(claim, classes);
        boolean spreads = !requests.isEmpty()
                && Claims.owningPod(claim)
                        .map(owner -> client.pods()
                                .inNamespace(review.namespace())
                                .withName(owner.getName())
                                .get())
                        .filter(pod ->
                                Packing.of(pod.getMetadata().getAnnotations()).spreads())
                        .isPresent();
        if (!spreads) {
            return AdmissionResult.ALLOWED;
        }
        JsonNode seated = review.object().deepCopy();
        requests.forEach(path -> seated.withObject(path + "/capacity/requests").put(Capacity.SEATS, "1"));
        return new AdmissionResult(seated, List.of());
    }

    private <T> T read(AdmissionRequest review, Class<T> type) {
        return client.getKubernetesSerialization().convertValue(review.object(), type);
    }
}
