package io.ascenddra.cli.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;

import io.ascenddra.allocation.device.ChipReservation;
import io.ascenddra.allocation.device.TaintRule;
import io.ascenddra.allocation.priority.PodGroup;
import io.ascenddra.allocation.priority.ReservationsFormat;
import io.ascenddra.api.Driver;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.Serialization;
import io.ascenddra.api.claim.Claims;
import io.ascenddra.api.node.NpuNode;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.api.settings.SettingsFile;
import io.fabric8.kubernetes.api.model.APIGroupList;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceClass;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSlice;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** Reads Kubernetes objects and the driver's configuration through kubectl. */
public record Cluster(Kubectl kubectl) {
    private static final KubernetesSerialization JSON = Serialization.create();

    public static <T> T parse(String json, Class<T> type) {
        return JSON.unmarshal(json, type);
    }

    /** The options are those of {@code kubectl get}. */
    public <T extends HasMetadata> List<T> list(Class<T> type, String... options) {
        return list(HasMetadata.getFullResourceName(type), type, options);
    }

    public List<TaintRule> taintRules() {
        return listIfServed("devicetaintrules.resource.k8s.io").stream()
                .flatMap(rule -> TaintRule.of(rule).stream())
                .toList();
    }

    /** Volcano's, by {@code namespace/name}. */
    public Map<String, PodGroup> podGroups() {
        return listIfServed("podgroups.scheduling.volcano.sh").stream().collect(toMap(Claims::key, PodGroup::of));
    }

    public List<ChipReservation> reservations() {
        return ReservationsFormat.read(driverConfig(ReservationsFormat.CONFIG_MAP));
    }

    /** None where the cluster does not serve them, or the user may not read them. */
    private List<GenericKubernetesResource> listIfServed(String resource) {
        try {
            return list(resource, GenericKubernetesResource.class, "--all-namespaces");
        } catch (RefusedException e) {
            return List.of();
        }
    }

    private <T> List<T> list(String resource, Class<T> type, String... options) {
        List<String> line = new ArrayList<>(List.of("get", resource, "--output=json"));
        line.addAll(List.of(options));
        return parse(kubectl.feed("", line), JsonNode.class)
                .path("items")
                .valueStream()
                .map(item -> JSON.convertValue(item, type))
                .toList();
    }

    /** Gets an object from the namespace of the flags or the kubeconfig, unless the options name another. */
    public <T extends HasMetadata> Optional<T> find(Class<T> type, String name, String... options) {
        List<String> line = new ArrayList<>(List.of("get", "--output=json", "--ignore-not-found"));
        line.addAll(List.of(options));
        line.addAll(List.of("--", HasMetadata.getFullResourceName(type), name));
        return Optional.of(kubectl.feed("", line))
                .filter(json -> !json.isBlank())
                .map(json -> parse(json, type));
    }

    public String raw(String path) {
        return kubectl.run("get", "--raw", path);
    }

    public List<NpuNode> npuNodes() {
        try {
            return list(NpuNode.class);
        } catch (RefusedException e) {
            throw isDriverApiMissing()
                    ? new RefusedException("ascend-dra is not installed in this cluster; install its chart")
                    : e;
        }
    }

    /** False if API discovery fails too, so that the caller reports the original failure. */
    private boolean isDriverApiMissing() {
        try {
            return parse(raw("/apis"), APIGroupList.class).getGroups().stream()
                    .noneMatch(group -> Driver.NAME.equals(group.getName()));
        } catch (RefusedException e) {
            return false;
        }
    }

    public List<ResourceSlice> slices() {
        return list(ResourceSlice.class, "--field-selector=spec.driver=" + Driver.NAME);
    }

    /** The pods of {@code kubelet-plugin} or {@code dra-controller}, wherever the chart is installed. */
    public List<Pod> driverPods(String component) {
        return list(
                Pod.class,
                "--namespace=" + driverNamespace(),
                "--selector=app.kubernetes.io/name=ascend-dra,app.kubernetes.io/component=" + component);
    }

    /** The data of one of the chart's ConfigMaps; empty if it is not installed. */
    public Map<String, String> driverConfig(String name) {
        String namespace = "--namespace=" + driverNamespace();
        return find(ConfigMap.class, name, namespace).map(ConfigMap::getData).orElse(Map.of());
    }

    public Settings settings() {
        return SettingsFile.parse(settingsFile());
    }

    /** The settings that the programs run with, which leave out prices that are wrong. */
    public Settings deviceSettings() {
        return SettingsFile.parseUsable(settingsFile()).settings();
    }

    private byte[] settingsFile() {
        return driverConfig("ascend-dra-settings")
                .getOrDefault("settings.yaml", "")
                .getBytes(UTF_8);
    }

    /**
     * Reads the namespace from a DeviceClass, which tenants cannot write. A ConfigMap of the same name in a tenant's
     * namespace must not set the prices.
     */
    public String driverNamespace() {
        return find(DeviceClass.class, "ascend-npu")
                .map(found -> found.getMetadata().getAnnotations().get("meta.helm.sh/release-namespace"))
                .orElse("ascend-dra");
    }
}
