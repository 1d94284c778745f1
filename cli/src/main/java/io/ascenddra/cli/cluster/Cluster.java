package io.ascenddra.cli.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.ascenddra.allocation.device.ChipReservation;
import io.ascenddra.allocation.device.ClusterFeatures;
import io.ascenddra.allocation.device.KubernetesVersion;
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
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceClass;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSlice;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ForkJoinPool;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.type.TypeFactory;

/** Reads and writes Kubernetes objects, and reads the driver's configuration. */
public final class Cluster {
    public static final String CHART_LABEL = "app.kubernetes.io/name=ascend-dra";

    private static final KubernetesSerialization JSON = new KubernetesSerialization(
            DeferredParts.addTo(Serialization.mapper()).build(), false);
    private static final List<String> TAINT_RULE_VERSIONS = List.of("v1", "v1beta2", "v1alpha3");
    private static final String FIRST_PAGE = "?limit=500";

    private final ApiServer server;
    private @Nullable String driverNamespace;

    @JsonIgnoreProperties(ignoreUnknown = true)
    record Page<T>(
            Map<String, Object> metadata,
            @JsonProperty(required = true) List<T> items) {}

    public Cluster(ApiServer server) {
        this.server = server;
    }

    public ApiServer server() {
        return server;
    }

    public static <T> T parse(String json, Class<T> type) {
        return parse(json, (Type) type);
    }

    @SuppressWarnings("TypeParameterUnusedInFormals")
    private static <T> T parse(String json, Type type) {
        try {
            T parsed = JSON.unmarshal(json, new TypeReference<T>() {
                @Override
                public Type getType() {
                    return type;
                }
            });
            return requireNonNull(parsed, "it is empty");
        } catch (RuntimeException e) {
            throw new RefusedException(
                    "the server's answer cannot be read (%s); check the server's URL, and that kubectl npu is not older than the driver"
                            .formatted(requireNonNullElse(e.getCause(), e).getMessage()));
        }
    }

    /** Builds the deserializers of the types that a command will read on another core, while it connects. */
    public static void expect(Class<?>... types) {
        ForkJoinPool.commonPool().execute(() -> List.of(types).forEach(Cluster::buildDeserializer));
    }

    private static void buildDeserializer(Class<?> type) {
        try {
            parse("{}", type);
        } catch (RefusedException ignored) {
            // The deserializer exists by the time that it misses a field.
        }
    }

    static String json(Object value) {
        return JSON.asJson(value);
    }

    /** Whether the user may not list a kind in the whole cluster. */
    public boolean isForbidden(Class<? extends HasMetadata> type) {
        return server.get(path(type, Query.ALL_NAMESPACES) + "?limit=1").isForbidden();
    }

    /** The body at a path of the API. Use {@link ApiServer#get} to branch on its status. */
    public String raw(String path) {
        return server.get(path).orRefuse();
    }

    public <T extends HasMetadata> List<T> list(Class<T> type) {
        return list(type, Query.CURRENT_NAMESPACE);
    }

    public <T extends HasMetadata> List<T> list(Class<T> type, Query query) {
        return list(query.path(type, server), query, type);
    }

    /** The objects at the path of a collection, as any type that their JSON fits. */
    public <T> List<T> list(String collection, Query selectors, Class<T> type) {
        String path = collection + FIRST_PAGE + selectors.parameters();
        return all(path, server.get(path), type);
    }

    /** The same with only one page in memory. */
    public <T> void visit(String collection, Query selectors, Class<T> type, Consumer<T> action) {
        String path = collection + FIRST_PAGE + selectors.parameters();
        visitPages(path, server.get(path), type, action);
    }

    private <T> List<T> all(String path, Response first, Class<T> type) {
        List<T> items = new ArrayList<>();
        visitPages(path, first, type, items::add);
        return items;
    }

    private <T> void visitPages(String path, Response first, Class<T> type, Consumer<T> action) {
        Type pageType = TypeFactory.createDefaultInstance().constructParametricType(Page.class, type);
        Response response = first;
        while (true) {
            Page<T> page = parse(response.orRefuse(), pageType);
            page.items().forEach(action);
            String next = page.metadata().getOrDefault("continue", "").toString();
            if (next.isEmpty()) {
                return;
            }
            response = server.get(path + Query.parameter("continue", next));
        }
    }

    public <T extends HasMetadata> Optional<T> find(Class<T> type, String name) {
        return find(type, name, Query.CURRENT_NAMESPACE);
    }

    public <T extends HasMetadata> Optional<T> find(Class<T> type, String name, Query where) {
        Response response = server.get(path(type, name, where));
        return response.isNotFound() ? Optional.empty() : Optional.of(parse(response.orRefuse(), type));
    }

    public String path(Class<? extends HasMetadata> type, String name, Query where) {
        return path(type, where) + "/" + Query.segment(name);
    }

    public String path(Class<? extends HasMetadata> type, Query where) {
        return where.path(type, server);
    }

    /** In the user's namespace, as are {@link #replace} and {@link #delete}. */
    public <T extends HasMetadata> T create(Class<T> type, Object manifest) {
        String path = path(type, Query.CURRENT_NAMESPACE);
        return parse(server.send("POST", path, JSON.asJson(manifest)).orRefuse(), type);
    }

    public void replace(HasMetadata object) {
        String path = path(object.getClass(), object.getMetadata().getName(), Query.CURRENT_NAMESPACE);
        server.send("PUT", path, JSON.asJson(object)).orRefuse();
    }

    /** Succeeds if there is no such object. */
    public void delete(Class<? extends HasMetadata> type, String name) {
        Response response = server.send("DELETE", path(type, name, Query.CURRENT_NAMESPACE), "");
        if (!response.isNotFound()) {
            response.orRefuse();
        }
    }

    /** Never evicts a later pod of the same name. With a negative grace period, the pod's own applies. */
    public Response evict(Pod pod, int gracePeriodSeconds) {
        ObjectMeta metadata = pod.getMetadata();
        Map<String, Object> options = new HashMap<>(Map.of("preconditions", Map.of("uid", metadata.getUid())));
        if (gracePeriodSeconds >= 0) {
            options.put("gracePeriodSeconds", gracePeriodSeconds);
        }
        Map<String, Object> eviction = Map.of(
                "apiVersion",
                "policy/v1",
                "kind",
                "Eviction",
                "metadata",
                Map.of("name", metadata.getName()),
                "deleteOptions",
                options);
        String path = path(Pod.class, metadata.getName(), Query.in(metadata.getNamespace()));
        return server.send("POST", path + "/eviction", JSON.asJson(eviction));
    }

    public List<TaintRule> taintRules() {
        return taintRules(GenericKubernetesResource.class).stream()
                .flatMap(rule -> TaintRule.of(rule).stream())
                .toList();
    }

    public <T> List<T> taintRules(Class<T> type) {
        return listIfServed("resource.k8s.io", TAINT_RULE_VERSIONS, "devicetaintrules", type);
    }

    /** Volcano's, by {@code namespace/name}. */
    public Map<String, PodGroup> podGroups() {
        return listIfServed("scheduling.volcano.sh", List.of("v1beta1"), "podgroups", GenericKubernetesResource.class)
                .stream()
                .collect(toMap(Claims::key, PodGroup::of));
    }

    public List<ChipReservation> reservations() {
        return ReservationsFormat.read(driverConfig(ReservationsFormat.CONFIG_MAP));
    }

    /** None where the cluster serves none of the versions, or the user may not read them. */
    private <T> List<T> listIfServed(String group, List<String> versions, String plural, Class<T> type) {
        for (String version : versions) {
            String path = "/apis/" + group + "/" + version + "/" + plural + FIRST_PAGE;
            Response response = server.get(path);
            if (!response.isNotFound()) {
                return response.isForbidden() ? List.of() : all(path, response, type);
            }
        }
        return List.of();
    }

    public List<NpuNode> npuNodes() {
        String path = path(NpuNode.class, Query.ALL_NAMESPACES) + FIRST_PAGE;
        Response response = server.get(path);
        if (response.isNotFound()) {
            throw new RefusedException("ascend-dra is not installed in this cluster; install its chart");
        }
        return all(path, response, NpuNode.class);
    }

    public List<ResourceSlice> slices() {
        return list(ResourceSlice.class, Query.ALL_NAMESPACES.withFields("spec.driver=" + Driver.NAME));
    }

    /** The pods of {@code kubelet-plugin} or {@code dra-controller}, wherever the chart is installed. */
    public List<Pod> driverPods(String component) {
        return list(
                Pod.class,
                Query.in(driverNamespace()).withLabels(CHART_LABEL + ",app.kubernetes.io/component=" + component));
    }

    /** The data of one of the chart's ConfigMaps; empty if it is not installed. */
    public Map<String, String> driverConfig(String name) {
        return find(ConfigMap.class, name, Query.in(driverNamespace()))
                .map(ConfigMap::getData)
                .orElse(Map.of());
    }

    /** As far as they decide the names of pools and what fits. */
    public ClusterFeatures features() {
        return new ClusterFeatures(
                !"fixed".equals(driverConfig("ascend-dra-cluster").get("layout")),
                true,
                new KubernetesVersion(parse(raw("/version"), JsonNode.class)
                        .path("gitVersion")
                        .asString("")));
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
    public synchronized String driverNamespace() {
        if (driverNamespace == null) {
            driverNamespace = find(DeviceClass.class, "ascend-npu")
                    .map(found -> found.getMetadata().getAnnotations().get("meta.helm.sh/release-namespace"))
                    .orElse("ascend-dra");
        }
        return driverNamespace;
    }
}
