package io.ascenddra.controller.webhook;

import com.google.common.collect.Maps;
import io.ascenddra.allocation.match.RequestResolver;
import io.ascenddra.allocation.request.Demand;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.controller.cache.ClusterCache;
import io.ascenddra.controller.quota.QuotaAdmission;
import io.ascenddra.controller.translation.ClaimTemplates;
import io.ascenddra.controller.translation.OtherPlugins;
import io.ascenddra.controller.translation.SchedulerDetector;
import io.ascenddra.daemon.Route;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.Map;
import java.util.function.Function;

/** Every webhook by its path, which the chart's {@code admission/webhooks.yaml} names. Every replica serves them. */
public final class Webhooks {
    private Webhooks() {}

    public static Map<String, Route> routes(
            Settings settings,
            KubernetesClient client,
            ClusterCache cache,
            QuotaAdmission quotas,
            ClaimTemplates templates) {
        RequestResolver resolver = cache.resolver();
        OtherPlugins others = new OtherPlugins(cache::nodesWithOtherPlugins, cache::nodeStates);
        VisibleDevicesValidator variables = new VisibleDevicesValidator(client, resolver, settings.legacy(), others);
        TranslationMutator translation = new TranslationMutator(
                settings,
                cache::hardware,
                new SchedulerDetector(client, settings.legacy().schedulers()),
                others,
                templates::ensure);
        ClaimValidator claims = new ClaimValidator(resolver, cache::knownDevices, cache::features, quotas);
        Map<String, Function<AdmissionRequest, AdmissionResult>> webhooks = Map.ofEntries(
                Map.entry("/legacy-pods", translation::pod),
                Map.entry("/translated-pods", translation::pod),
                Map.entry("/misspelt-pods", translation::pod),
                Map.entry("/volcano-jobs", translation::volcanoJob),
                Map.entry("/pod-groups", translation::podGroup),
                Map.entry("/legacy-workloads", translation::workload),
                Map.entry("/seats", new SpreadMutator(client, resolver)::claim),
                Map.entry(
                        "/steering-gate", new SteeringGateMutator(client, resolver, cache::steeringDependsOnPods)::pod),
                Map.entry("/class-processes", new ClassProcessesMutator(resolver)::claim),
                Map.entry(
                        "/claim-sizes",
                        request -> new AdmissionResult(
                                null,
                                new ClaimSizeValidator(
                                                resolver, settings.catalog(), cache.hardware(), cache.knownDevices())
                                        .check(Demand.of(request.claimSpec())))),
                Map.entry("/privileged-pods", new PrivilegedPodValidator(client, resolver)::pod),
                Map.entry("/visible-devices", variables::pod),
                Map.entry("/visible-devices-with-claims", variables::pod),
                Map.entry("/class-rules", claims::validate),
                Map.entry("/allocations", claims::validate),
                Map.entry("/other-claims", claims::validate),
                Map.entry("/quotas", claims::validate),
                Map.entry("/new-quotas", claims::validate));
        return Map.copyOf(Maps.transformValues(webhooks, AdmissionRoute::new));
    }
}
