package io.ascenddra.controller;

import io.ascenddra.api.claim.Claims;
import io.ascenddra.api.claim.Packing;
import io.ascenddra.api.device.Capacity;
import io.ascenddra.api.selectors.Selectors;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.controller.admission.Review;
import io.ascenddra.controller.admission.Verdict;
import io.ascenddra.controller.admission.Webhook;
import io.ascenddra.controller.cluster.Inventory;
import io.ascenddra.controller.demand.Classes;
import io.ascenddra.controller.https.Route;
import io.ascenddra.controller.quota.Prices;
import io.ascenddra.controller.quota.QuotaKeeper;
import io.ascenddra.controller.quota.Quotas;
import io.ascenddra.controller.rules.RuleCheck;
import io.ascenddra.controller.scoring.Scorer;
import io.ascenddra.controller.scoring.ScoringServer;
import io.ascenddra.controller.steering.Seating;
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
final class Teams {
    private final KubernetesClient client;
    private final Inventory inventory;
    private final Classes classes;
    private final RuleCheck rules;
    private final Quotas quotas;

    /** Returns once it has what it needs to answer. */
    Teams(Settings settings, KubernetesClient client, String namespace, Inventory inventory, Selectors selectors) {
        this.client = client;
        this.inventory = inventory;
        classes = new Classes(selectors, inventory::deviceClass);
        rules = new RuleCheck(classes);
        quotas = new Quotas(
                client,
                namespace,
                () -> new Prices(classes, inventory::site, inventory::kindsOfNode),
                settings.legacy()::mayName);
        inventory.onClaim(quotas::noteClaim);
    }

    Map<String, Route> routes() {
        Webhook check = new Webhook(this::check);
        return Map.of("/seats", new Webhook(this::seat), "/class-rules", check, "/quotas", check, "/new-quotas", check);
    }

    void serveScores(int port) throws IOException {
        ScoringServer.start(new InetSocketAddress(port), new Scorer(classes, inventory::site, inventory::claim));
    }

    /** For the leader alone. */
    void keepQuotas() {
        new Thread(new QuotaKeeper(client, quotas), "quotas").start();
    }

    private Verdict check(Review review) {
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
        return Verdict.ALLOWED;
    }

    private Verdict seat(Review review) {
        ResourceClaim claim = read(review, ResourceClaim.class);
        List<String> requests = Seating.paths(claim, classes);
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
            return Verdict.ALLOWED;
        }
        JsonNode seated = review.object().deepCopy();
        requests.forEach(path -> seated.withObject(path + "/capacity/requests").put(Capacity.SEATS, "1"));
        return new Verdict(seated, List.of());
    }

    private <T> T read(Review review, Class<T> type) {
        return client.getKubernetesSerialization().convertValue(review.object(), type);
    }
}
