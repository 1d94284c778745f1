package io.ascenddra.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.ascenddra.allocation.device.ChipReservation;
import io.ascenddra.allocation.priority.ReservationsFormat;
import io.ascenddra.allocation.request.PodRef;
import io.ascenddra.api.Driver;
import io.ascenddra.api.Fixtures;
import io.ascenddra.api.Serialization;
import io.ascenddra.api.input.StrictReader;
import io.ascenddra.api.node.Chip;
import io.ascenddra.api.node.NodeReport;
import io.ascenddra.api.node.NpuNode;
import io.ascenddra.api.node.SpareOffer;
import io.ascenddra.cli.cluster.ApiServer;
import io.ascenddra.cli.cluster.KubectlFlags;
import io.ascenddra.cli.cluster.Response;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A cluster of objects in memory, and {@code kubectl npu} run against it. Each node has two 910B4 of 28Gi. */
public final class FakeCluster implements ApiServer {
    private static final KubernetesSerialization JSON = Serialization.create();
    private static final Pattern OBJECT = Pattern.compile(
            "/(api|apis/[^/]+)/[^/]+(/namespaces/[^/]+)?/(?<resource>[a-z]+)(/(?<name>[^/?]+))?([?].*)?");
    private static final String KUBELET = "v1.36.2";

    private final Map<String, Map<String, String>> objects = new HashMap<>();
    private final Map<String, String> pages = new HashMap<>();
    private final Queue<Response> answers = new ArrayDeque<>();
    private final Set<String> forbidden = new HashSet<>();

    public record Result(int exitCode, String out, String err) {}

    public FakeCluster(String... nodes) {
        Map.of("ascend-npu", "card", "ascend-vnpu", "partition", "ascend-share", "share")
                .forEach((name, type) -> put(
                        "deviceclasses",
                        name,
                        "spec: {selectors: [%s]}".formatted(selector("type == '" + type + "'"))));
        page("/version", "{\"gitVersion\": \"" + KUBELET + "\"}");
        page("/api/v1/namespaces/ascend-dra/serviceaccounts/ascend-dra-top/token", "{\"status\": {\"token\": \"t\"}}");
        put("configmaps", "ascend-dra-cluster", "data: {layout: dynamic}");
        for (String node : nodes) {
            node(node, "containerd://2.1.0", "");
            report(node, "25.5.0");
            plugin(node, "conditions: [{type: Ready, status: 'True'}]");
        }
    }

    /** The status of the node's plugin pod. */
    public FakeCluster plugin(String node, String status) {
        return put("pods", "plugin-" + node, "spec: {nodeName: %s}, status: {%s}".formatted(node, status));
    }

    /** The plugin runs, is not ready, and has reported this. */
    public FakeCluster cannotStart(String node, String message) {
        return plugin(node, "")
                .put("npunodes", node, "status: " + JSON.asJson(NodeReport.unavailable(message, "plugin-" + node)));
    }

    public static String selector(String condition) {
        return "{cel: {expression: \"device.attributes['%s'].%s\"}}".formatted(Driver.NAME, condition);
    }

    public FakeCluster node(String name, String runtime, String allocatable) {
        return put("nodes", name, """
                status: {allocatable: {%s}, conditions: [{type: Ready, status: 'True'}],
                  nodeInfo: {containerRuntimeVersion: '%s', kubeletVersion: %s}}""".formatted(allocatable, runtime, KUBELET));
    }

    public FakeCluster report(String node, String driverVersion, String... prepared) {
        return report(node, driverVersion, Fixtures.chips(2, "910B4"), prepared);
    }

    /** Adds to the node's latest report. */
    public FakeCluster offer(String node, SpareOffer... offers) {
        NodeReport report =
                JSON.unmarshal(objects.get("npunodes").get(node), NpuNode.class).getStatus();
        return put("npunodes", node, "status: " + JSON.asJson(report.withSpare(List.of(offers))));
    }

    /** Chip 1 has the fault. */
    public FakeCluster faulty(String node, String fault) {
        List<Chip> chips = Fixtures.chips(2, "910B4");
        return report(node, "25.5.0", List.of(chips.get(0), chips.get(1).withFault(fault)));
    }

    /** Chip 1's is. */
    public FakeCluster linkDown(String node) {
        List<Chip> chips = Fixtures.chips(2, "910B4");
        return report(node, "25.5.0", List.of(chips.get(0), chips.get(1).withBrokenLink("its HCCS link is down")));
    }

    private FakeCluster report(String node, String driverVersion, List<Chip> chips, String... prepared) {
        return put("npunodes", node, """
                status: {phase: Serving, pluginPod: plugin-%s, driverVersion: %s, prepared: %s, vnpus: [], chips: %s,
                  summary: {model: 910B4, chips: 2, healthy: 2, free: 0, whole: 0, partitioned: 0, shared: 0}}""".formatted(node, driverVersion, List.of(prepared), JSON.asJson(chips)));
    }

    /** The fields are YAML, without the metadata. */
    public FakeCluster put(String resource, String name, String fields) {
        return put(
                resource,
                name,
                "{name: %1$s, namespace: ml, uid: %1$s, creationTimestamp: '2026-01-01T00:00:00Z'}".formatted(name),
                fields);
    }

    public FakeCluster put(String resource, String name, String metadata, String fields) {
        objects.computeIfAbsent(resource, key -> new TreeMap<>())
                .put(
                        name,
                        StrictReader.parse("{metadata: %s, %s}"
                                        .formatted(metadata, fields)
                                        .getBytes(UTF_8))
                                .toString());
        return this;
    }

    public FakeCluster reserve(String pod, String node, int chip) {
        ChipReservation reservation = new ChipReservation(
                new PodRef("ml", pod, pod),
                "g",
                1,
                node,
                List.of(chip),
                ChipReservation.Phase.WAITING,
                false,
                Instant.EPOCH,
                List.of(),
                null);
        return put(
                "configmaps",
                "ascend-dra-reservations",
                "data: " + JSON.asJson(ReservationsFormat.write(List.of(reservation))));
    }

    public FakeCluster page(String path, String body) {
        pages.put(path, body);
        return this;
    }

    /** What the controller says to the next query. Without any, it is down. */
    public FakeCluster answer(Object answer) {
        answers.add(new Response(200, JSON.asJson(Map.of("status", Map.of("answer", JSON.asJson(answer))))));
        return this;
    }

    public FakeCluster forbid(String resource) {
        forbidden.add(resource);
        return this;
    }

    public Result npu(String... arguments) {
        return npu(this, arguments);
    }

    public static Result npu(ApiServer server, String... arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int exitCode = Main.commandLine(new KubectlFlags(), server, arguments)
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(err))
                .execute(arguments);
        return new Result(exitCode, out.toString(), err.toString());
    }

    @Override
    public String namespace() {
        return "ml";
    }

    /** It ignores namespaces and selectors, and stores nothing that is sent. */
    @Override
    public Response send(String method, String path, String body) {
        if (pages.containsKey(path)) {
            return new Response(200, pages.get(path));
        }
        if (path.contains("/npuqueries")) {
            return answers.isEmpty() ? new Response(503, "no controller is running") : answers.remove();
        }
        Matcher object = OBJECT.matcher(path);
        if (!object.matches() || forbidden.contains(object.group("resource"))) {
            String what = object.matches() ? object.group("resource") : path;
            return new Response(403, JSON.asJson(Map.of("message", what + " is forbidden")));
        }
        Map<String, String> all = objects.getOrDefault(object.group("resource"), Map.of());
        if (object.group("name") == null) {
            return new Response(200, "{\"items\": " + all.values() + "}");
        }
        String found = all.get(object.group("name"));
        return found == null ? new Response(404, "") : new Response(200, found);
    }
}
