package io.ascenddra.controller.slices;

import io.ascenddra.allocation.device.ClusterFeatures;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes what the chart's admission policies cannot find out for themselves into the ConfigMap that they read. */
public final class PolicyParamsWriter {
    private static final Logger LOG = LoggerFactory.getLogger(PolicyParamsWriter.class);
    private static final String CONFIG_MAP = "ascend-dra-cluster";
    private static final Duration TRUST = Duration.ofMinutes(1);

    private final KubernetesClient client;
    private final String namespace;
    private Map<String, String> written = Map.of();
    private long writtenAt;

    public PolicyParamsWriter(KubernetesClient client, String namespace) {
        this.client = client;
        this.namespace = namespace;
    }

    /** The classes are those, whoever made them, that can select this driver's devices. */
    static Map<String, String> of(ClusterFeatures abilities, List<String> classes) {
        boolean dangerous = abilities.dynamic() && abilities.panicsOnAll();
        return Map.of("layout", abilities.layout(), "classesWithoutAll", dangerous ? String.join(",", classes) : "");
    }

    /** Returns whether they are recorded. */
    public boolean record(ClusterFeatures abilities, List<String> classes) {
        Map<String, String> facts = of(abilities, classes);
        if (facts.equals(written) && System.nanoTime() - writtenAt < TRUST.toNanos()) {
            return true;
        }
        try {
            client.configMaps()
                    .inNamespace(namespace)
                    .withName(CONFIG_MAP)
                    .patch(
                            PatchContext.of(PatchType.JSON_MERGE),
                            client.getKubernetesSerialization().asJson(Map.of("data", facts)));
            written = facts;
            writtenAt = System.nanoTime();
            return true;
        } catch (KubernetesClientException e) {
            LOG.warn("cannot write ConfigMap {}, and will try again: {}", CONFIG_MAP, e.getMessage());
            return false;
        }
    }
}
