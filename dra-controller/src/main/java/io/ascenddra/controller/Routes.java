package io.ascenddra.controller;

import io.ascenddra.api.settings.Settings;
import io.ascenddra.controller.https.Route;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.HashMap;
import java.util.Map;

/** What every replica serves over HTTPS, leader or not. The chart's {@code admission/webhooks.yaml} names the paths. */
final class Routes {
    private Routes() {}

    /** Returns once each route has what it needs to answer. */
    static Map<String, Route> start(Settings settings, KubernetesClient client, String namespace, Teams teams) {
        Map<String, Route> routes = new HashMap<>(teams.routes());
        return routes;
    }
}
