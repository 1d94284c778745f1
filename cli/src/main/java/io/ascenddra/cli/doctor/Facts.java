package io.ascenddra.cli.doctor;

import static java.util.stream.Collectors.toMap;

import io.ascenddra.api.RefusedException;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.api.settings.SettingsFile;
import io.ascenddra.cli.cluster.Cluster;
import io.ascenddra.cli.cluster.PluginState;
import io.ascenddra.cli.cluster.Query;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.ResourceQuota;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceClass;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * The cluster state that the doctor's checks read.
 *
 * @param gates the API server's feature gates; empty if its metrics may not be read
 * @param driver null if the chart is not installed
 */
record Facts(
        String version,
        Map<String, Boolean> gates,
        List<Node> nodes,
        @Nullable Installed driver) {
    private static final Pattern GATE = Pattern.compile("kubernetes_feature_enabled\\{name=\"(\\w+)\".*} ([01])");

    /**
     * The driver's installation.
     *
     * @param layout empty until the controller has run, as are {@code steering} and {@code healthEviction}
     * @param settings the built-in ones if there is a {@code settingsError}
     * @param quotas none while lending is off. Absent if they may not be listed, as are {@code classes}
     */
    record Installed(
            String namespace,
            String layout,
            String steering,
            String healthEviction,
            Settings settings,
            @Nullable String settingsError,
            boolean controllerReady,
            Map<String, PluginState> plugins,
            Optional<List<ResourceQuota>> quotas,
            Optional<List<DeviceClass>> classes) {}

    static Facts read(Cluster cluster) {
        String version = Cluster.parse(cluster.raw("/version"), JsonNode.class)
                .path("gitVersion")
                .asString();
        return new Facts(version, gates(cluster), cluster.list(Node.class), installed(cluster, version));
    }

    private static @Nullable Installed installed(Cluster cluster, String version) {
        if (!ClusterChecks.hasDra(version)
                || cluster.find(DeviceClass.class, "ascend-npu").isEmpty()) {
            return null;
        }
        Settings settings;
        String settingsError = null;
        try {
            settings = cluster.settings();
        } catch (RefusedException e) {
            settings = usableSettings(cluster);
            settingsError = e.getMessage();
        }
        Map<String, String> found = cluster.driverConfig("ascend-dra-cluster");
        return new Installed(
                cluster.driverNamespace(),
                found.getOrDefault("layout", ""),
                found.getOrDefault("steering", ""),
                found.getOrDefault("healthEviction", ""),
                settings,
                settingsError,
                cluster.driverPods("dra-controller").stream().anyMatch(Readiness::isPodReady),
                PluginState.read(cluster),
                settings.spare().enabled() ? listIfAllowed(cluster, ResourceQuota.class) : Optional.of(List.of()),
                listIfAllowed(cluster, DeviceClass.class));
    }

    private static <T extends HasMetadata> Optional<List<T>> listIfAllowed(Cluster cluster, Class<T> type) {
        return cluster.isForbidden(type) ? Optional.empty() : Optional.of(cluster.list(type, Query.ALL_NAMESPACES));
    }

    private static Settings usableSettings(Cluster cluster) {
        try {
            return cluster.deviceSettings();
        } catch (RefusedException e) {
            return SettingsFile.parse(new byte[0]);
        }
    }

    private static Map<String, Boolean> gates(Cluster cluster) {
        try {
            return cluster.raw("/metrics")
                    .lines()
                    .map(GATE::matcher)
                    .filter(Matcher::matches)
                    .collect(toMap(gate -> gate.group(1), gate -> gate.group(2).equals("1"), Boolean::logicalOr));
        } catch (RefusedException e) {
            return Map.of();
        }
    }
}
