package io.ascenddra.controller.webhook;

import io.ascenddra.allocation.selector.SelectorEvaluator;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.controller.Teams;
import io.ascenddra.controller.translation.ClaimTemplates;
import io.ascenddra.controller.translation.FleetView;
import io.ascenddra.daemon.Route;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** What every replica serves over HTTPS, leader or not. The chart's {@code admission/webhooks.yaml} names the paths. */
public final class Webhooks {
    private Webhooks() {}

    /** Returns once each route has what it needs to answer. */
    public static Map<String, Route> start(
            Settings settings, KubernetesClient client, FleetView view, SelectorEvaluator selectors, Teams teams) {
        TranslationMutator legacy = TranslationMutator.of(settings, client, view, new ClaimTemplates(client));
        ClaimValidator checks = new ClaimValidator(client, settings.catalog(), selectors, view);
        Map<String, Route> routes = new HashMap<>(teams.routes());
        Stream.of("/legacy-pods", "/translated-pods", "/misspelt-pods")
                .forEach(path -> routes.put(path, new Webhook(legacy::pod)));
        routes.put("/volcano-jobs", new Webhook(legacy::volcanoJob));
        routes.put("/pod-groups", new Webhook(legacy::podGroup));
        routes.put("/legacy-workloads", new Webhook(legacy::workload));
        routes.put("/claim-sizes", new Webhook(checks::claim));
        routes.put("/privileged-pods", new Webhook(checks::privilegedPod));
        return routes;
    }
}
