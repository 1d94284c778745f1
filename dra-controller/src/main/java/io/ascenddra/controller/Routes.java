package io.ascenddra.controller;

import io.ascenddra.api.selectors.Selectors;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.controller.admission.Webhook;
import io.ascenddra.controller.checks.NativeAdmission;
import io.ascenddra.controller.https.Route;
import io.ascenddra.controller.translation.ClaimTemplates;
import io.ascenddra.controller.translation.FleetView;
import io.ascenddra.controller.translation.LegacyAdmission;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** What every replica serves over HTTPS, leader or not. The chart's {@code admission/webhooks.yaml} names the paths. */
final class Routes {
    private Routes() {}

    /** Returns once each route has what it needs to answer. */
    static Map<String, Route> start(
            Settings settings, KubernetesClient client, FleetView view, Selectors selectors, Teams teams) {
        LegacyAdmission legacy = LegacyAdmission.of(settings, client, view, new ClaimTemplates(client));
        NativeAdmission checks = new NativeAdmission(client, settings.catalog(), selectors, view);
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
