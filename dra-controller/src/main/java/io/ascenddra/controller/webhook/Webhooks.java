package io.ascenddra.controller.webhook;

import com.google.common.collect.Maps;
import io.ascenddra.allocation.match.RequestResolver;
import io.ascenddra.allocation.request.Demand;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.controller.cache.ClusterCache;
import io.ascenddra.controller.query.Queries;
import io.ascenddra.controller.quota.QuotaAdmission;
import io.ascenddra.controller.translation.ClaimTemplates;
import io.ascenddra.controller.translation.OtherPlugins;
import io.ascenddra.controller.translation.SchedulerDetector;
import io.ascenddra.daemon.Route;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;

/** Every webhook by its path, which the chart's {@code admission/webhooks.yaml} names. Every replica serves them. */
public final class Webhooks {
    private Webhooks() {}

    public static Map<String, Route> routes(
            Settings settings,
            KubernetesClient client,
            ClusterCache cache,
            QuotaAdmission quotas,
            ClaimTemplates templates,
            Queries queries) {
        RequestResolver resolver = cache.resolver();
        OtherPlugins others = new OtherPlugins(cache::nodesWithOtherPlugins, cache::nodeStates);
        VisibleDevicesValidator variables = new VisibleDevicesValidator(client, resolver, settings.legacy(), others);
        TranslationMutator translation = new TranslationMutator(
                settings,
                cache::hardware,
                new SchedulerDetector(client, settings.legacy().schedulers()),
                others,
                templates::ensure);
        Supplier<ClaimSizeValidator> sizes =
                () -> new ClaimSizeValidator(resolver, settings.catalog(), cache.hardware(), cache.knownDevices());
        ClaimValidator claims = new ClaimValidator(
                resolver, cache::knownDevices, cache::features, settings.spare().enabled(), quotas, request -> {
                    // A node whose device plugin offers an extended resource serves it without a claim.
                    if (!others.canRun(request.object())) {
                        new PodValidator(
                                        client,
                                        resolver,
                                        settings.spare().enabled(),
                                        cache.features().dynamic(),
                                        sizes)
                                .check(request.objectAs(Pod.class), request.namespace());
                    }
                });
        Map<String, Function<AdmissionRequest, AdmissionResult>> webhooks = Map.ofEntries(
                Map.entry("/legacy-pods", translation::pod),
                Map.entry("/translated-pods", translation::pod),
                Map.entry("/misspelt-pods", translation::pod),
                Map.entry("/untranslated-pods", translation::finalPod),
                Map.entry("/volcano-jobs", translation::volcanoJob),
                Map.entry("/ascend-jobs", translation::ascendJob),
                Map.entry("/pod-groups", translation::podGroup),
                Map.entry("/legacy-workloads", translation::workload),
                Map.entry("/seats", new SpreadMutator(client, resolver)::claim),
                Map.entry(
                        "/steering-gate", new SteeringGateMutator(client, resolver, cache::steeringDependsOnPods)::pod),
                Map.entry("/volcano-pods", new VolcanoPodMutator(client, resolver)::pod),
                Map.entry("/class-processes", new ClassProcessesMutator(resolver)::claim),
                Map.entry(
                        "/claim-sizes",
                        request -> new AdmissionResult(null, sizes.get().check(Demand.of(request.claimSpec())))),
                Map.entry("/privileged-pods", new PrivilegedPodValidator(client, resolver)::pod),
                Map.entry("/claim-use", new ClaimUseValidator(client, resolver)::check),
                Map.entry("/visible-devices", variables::pod),
                Map.entry("/visible-devices-with-claims", variables::pod),
                Map.entry("/queries", new QueryMutator(queries)::query),
                Map.entry("/class-rules", claims::validate),
                Map.entry("/allocations", claims::validate),
                Map.entry("/other-claims", claims::validate),
                Map.entry("/quotas", claims::validate),
                Map.entry("/new-quotas", claims::validate));
        return Map.copyOf(Maps.transformValues(webhooks, AdmissionRoute::new));
    }
}
