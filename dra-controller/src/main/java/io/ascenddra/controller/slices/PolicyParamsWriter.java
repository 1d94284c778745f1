package io.ascenddra.controller.slices;

import io.ascenddra.allocation.device.ClusterFeatures;
import io.ascenddra.allocation.device.SchedulerBug;
import io.ascenddra.daemon.ApiObjects;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes the cluster facts that the chart's admission policies need into the ConfigMap that they read. */
public final class PolicyParamsWriter {
    private static final Logger LOG = LoggerFactory.getLogger(PolicyParamsWriter.class);
    private static final String CONFIG_MAP = "ascend-dra-cluster";

    /** Someone else may change the ConfigMap, so it is written again after this long. */
    private static final Duration RESYNC = Duration.ofMinutes(1);

    private final KubernetesClient client;
    private final String namespace;
    private Map<String, String> written = Map.of();
    private long writtenAt;

    public PolicyParamsWriter(KubernetesClient client, String namespace) {
        this.client = client;
        this.namespace = namespace;
    }

    /** Whether a claim can crash the scheduler unless admission refuses it. */
    static boolean guardsScheduler(ClusterFeatures features) {
        return features.dynamic() && SchedulerBug.PANICS_ON_ALL.isIn(features.version());
    }

    /** The classes are those, whoever made them, that can select this driver's devices. */
    static Map<String, String> of(ClusterFeatures features, List<String> classes) {
        return Map.of(
                "layout",
                features.layout(),
                "classesWithoutAll",
                guardsScheduler(features) ? String.join(",", classes) : "");
    }

    /** Returns whether these values have been written. A failed resync of the same values does not change that. */
    boolean write(ClusterFeatures features, List<String> classes) {
        Map<String, String> params = of(features, classes);
        if (!params.equals(written) || System.nanoTime() - writtenAt > RESYNC.toNanos()) {
            try {
                ConfigMap stored = ApiObjects.require(
                        client.configMaps().inNamespace(namespace).withName(CONFIG_MAP), "it");
                if (!stored.getData().entrySet().containsAll(params.entrySet())) {
                    client.resource(stored)
                            .patch(
                                    PatchContext.of(PatchType.JSON_MERGE),
                                    client.getKubernetesSerialization().asJson(Map.of("data", params)));
                }
                written = params;
                writtenAt = System.nanoTime();
            } catch (KubernetesClientException e) {
                LOG.warn("cannot write ConfigMap {}, and will try again: {}", CONFIG_MAP, e.getMessage());
            }
        }
        return params.equals(written);
    }
}
