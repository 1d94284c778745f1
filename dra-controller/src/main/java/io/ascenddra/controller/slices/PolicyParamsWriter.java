package io.ascenddra.controller.slices;

import io.ascenddra.allocation.device.ClusterFeatures;
import io.ascenddra.allocation.device.SchedulerBug;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.daemon.EventSpec;
import io.ascenddra.daemon.Informers;
import io.ascenddra.daemon.ReleaseObjects;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes the cluster facts that the chart's admission policies and {@code kubectl npu} need into the ConfigMap that they read. */
public final class PolicyParamsWriter {
    private static final Logger LOG = LoggerFactory.getLogger(PolicyParamsWriter.class);
    private static final String CONFIG_MAP = "ascend-dra-cluster";
    private static final String NO_TAINTS =
            "off, although settings.health.evict is true, because the feature gate DRADeviceTaints is off";

    private final KubernetesClient client;
    private final String namespace;
    private final Supplier<Settings> settings;
    private final Consumer<EventSpec> events;
    private boolean reportedNoTaints;
    private Map<String, String> written = Map.of();
    private final AtomicBoolean changed = new AtomicBoolean();

    PolicyParamsWriter(
            KubernetesClient client, String namespace, Supplier<Settings> settings, Consumer<EventSpec> events) {
        this.events = events;
        this.settings = settings;
        this.client = client;
        this.namespace = namespace;
    }

    /** {@code onChange} is called when the ConfigMap is changed or deleted. The next write then restores it. */
    public static PolicyParamsWriter start(
            KubernetesClient client,
            String namespace,
            Supplier<Settings> settings,
            Consumer<EventSpec> events,
            Runnable onChange) {
        PolicyParamsWriter writer = new PolicyParamsWriter(client, namespace, settings, events);
        Informers.start(client.configMaps().inNamespace(namespace).withName(CONFIG_MAP), () -> {
            writer.changed.set(true);
            onChange.run();
        });
        return writer;
    }

    /** Whether a claim can crash the scheduler unless admission refuses it. */
    static boolean guardsScheduler(ClusterFeatures features) {
        return features.dynamic() && SchedulerBug.PANICS_ON_ALL.isIn(features.version());
    }

    /** The classes are those, whoever made them, that can select this driver's devices. */
    static Map<String, String> of(ClusterFeatures features, Settings settings, List<String> classes) {
        return Map.of(
                "steering",
                steering(features, settings),
                "healthEviction",
                healthEviction(features, settings),
                "layout",
                features.layout(),
                "classesWithoutAll",
                guardsScheduler(features) ? String.join(",", classes) : "");
    }

    private static String steering(ClusterFeatures features, Settings settings) {
        Optional<String> need = features.whySteeringIsNeeded();
        if (!features.dynamic()) {
            return "off, because the layout is fixed";
        }
        return features.steers(settings)
                ? "on, because " + need.orElse("settings.steering is true")
                : need.map("off, although "::concat).orElse("off, because no scheduler in use needs it");
    }

    private static String healthEviction(ClusterFeatures features, Settings settings) {
        if (!settings.health().evict()) {
            return "off";
        }
        return features.taints() ? "on" : NO_TAINTS;
    }

    private void reportNoTaints(boolean holds, ConfigMap about) {
        if (holds && !reportedNoTaints) {
            String message = "eviction from broken chips is " + NO_TAINTS
                    + "; turn it on for the API server, the scheduler and the controller manager";
            LOG.warn("{}", message);
            events.accept(EventSpec.warning(EventSpec.reference(about), "HealthEvictionUnavailable", message));
        }
        reportedNoTaints = holds;
    }

    /** Returns whether the ConfigMap is known to have these values. */
    boolean write(ClusterFeatures features, List<String> classes) {
        Map<String, String> params = of(features, settings.get(), classes);
        if (changed.getAndSet(false) || !params.equals(written)) {
            if (!Objects.equals(params.get("steering"), written.get("steering"))) {
                LOG.info("steering is {}", params.get("steering"));
            }
            written = Map.of();
            try {
                ConfigMap stored = ReleaseObjects.getOrCreate(client, new ConfigMap(), namespace, CONFIG_MAP);
                if (!stored.getData().entrySet().containsAll(params.entrySet())) {
                    client.resource(stored)
                            .patch(
                                    PatchContext.of(PatchType.JSON_MERGE),
                                    client.getKubernetesSerialization().asJson(Map.of("data", params)));
                }
                reportNoTaints(params.containsValue(NO_TAINTS), stored);
                written = params;
            } catch (KubernetesClientException e) {
                LOG.warn("cannot write ConfigMap {}, and will try again: {}", CONFIG_MAP, e.getMessage());
            }
        }
        return params.equals(written);
    }
}
