package io.ascenddra.controller;

import io.ascenddra.allocation.device.ClusterFeatures;
import io.ascenddra.api.Fixtures;
import io.ascenddra.api.node.Chip;
import io.ascenddra.api.node.NodeReport;
import io.ascenddra.api.node.NpuNode;
import io.ascenddra.controller.cache.ClusterCache;
import io.ascenddra.controller.cache.SkippedObjects;
import io.ascenddra.controller.cache.TrimmedSerialization;
import io.ascenddra.daemon.EventSpec;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.server.mock.KubernetesCrudDispatcher;
import io.fabric8.kubernetes.client.server.mock.KubernetesMockServer;
import io.fabric8.mockwebserver.Context;
import io.fabric8.mockwebserver.MockWebServer;
import io.fabric8.mockwebserver.http.Dispatcher;
import io.fabric8.mockwebserver.http.MockResponse;
import io.fabric8.mockwebserver.http.RecordedRequest;
import java.net.InetAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;

/** An API server in memory that can be told to fail, and a client that does not retry. */
public final class MockCluster implements AutoCloseable {
    public static final String NAMESPACE = "ascend-dra";

    public final List<EventSpec> events = new CopyOnWriteArrayList<>();
    public final SkippedObjects skipped = new SkippedObjects(events::add);
    public final KubernetesClient client;

    private final Map<String, Supplier<Integer>> failures = new ConcurrentHashMap<>();
    private final KubernetesMockServer server;

    private volatile String version = "v1.37.2";

    public MockCluster() {
        KubernetesCrudDispatcher storage = new KubernetesCrudDispatcher();
        server = new KubernetesMockServer(
                new Context(),
                new MockWebServer(),
                new HashMap<>(),
                new Dispatcher() {
                    @Override
                    public MockResponse dispatch(RecordedRequest request) {
                        String call = request.getMethod() + " " + request.getPath();
                        return failures.entrySet().stream()
                                .filter(failure -> call.matches(failure.getKey()))
                                .findAny()
                                .map(failure -> failure(failure.getValue().get()))
                                .orElseGet(() -> answer(request, storage));
                    }
                },
                false);
        server.init(InetAddress.getLoopbackAddress(), 0);
        client = server.createClient(builder -> builder.editOrNewConfig()
                .withRequestRetryBackoffLimit(0)
                .endConfig()
                .withKubernetesSerialization(TrimmedSerialization.create()));
    }

    /** Until {@link #recover}, each call that matches, like {@code POST .*pods}, gets this status; 200 comes with an empty object. */
    public void fail(String call, int status) {
        fail(call, () -> status);
    }

    public void fail(String call, Supplier<Integer> status) {
        failures.put(call, status);
    }

    public void recover() {
        failures.clear();
    }

    public void create(String yaml) {
        client.resource("---\n" + yaml).create();
    }

    public void upgradeTo(String newVersion) {
        version = newVersion;
    }

    public void addNode(String name, List<Chip> chips) {
        create("apiVersion: v1\nkind: Node\nmetadata: {name: %s}".formatted(name));
        NpuNode node = new NpuNode();
        node.getMetadata().setName(name);
        node.setStatus(new NodeReport(
                NodeReport.Phase.SERVING, null, null, "25.5.0", NodeReport.Summary.NONE, chips, List.of(), List.of()));
        client.resource(node).create();
    }

    /** Of what has been created so far. */
    public ClusterCache cache(ClusterFeatures features) {
        return new ClusterCache(client, NAMESPACE, () -> Fixtures.DEFAULTS, () -> features, skipped);
    }

    @Override
    public void close() {
        client.close();
        server.destroy();
    }

    private MockResponse answer(RecordedRequest request, Dispatcher storage) {
        if (request.getPath().matches("/apis/[^/]+(/[^/]+)?")) {
            return failure(404);
        }
        // The storage knows only the fields of the metadata.
        if (request.getPath().contains("/resourceslices?fieldSelector=")) {
            return storage.dispatch(new RecordedRequest(
                    request.getHttpVersion(),
                    request.method(),
                    request.getPath().replaceFirst("fieldSelector=[^&]*&?", ""),
                    request.getHeaders(),
                    request.getBody()));
        }
        if (request.getPath().equals("/version")) {
            return new MockResponse().setResponseCode(200).setBody("{\"gitVersion\": \"" + version + "\"}");
        }
        return request.getPath().contains("dryRun") || request.getPath().endsWith("/eviction")
                ? new MockResponse().setResponseCode(201).setBody(request.getUtf8Body())
                : storage.dispatch(request);
    }

    private static MockResponse failure(int status) {
        return new MockResponse()
                .setResponseCode(status)
                .setBody(
                        status == 200
                                ? "{}"
                                : "{\"kind\": \"Status\", \"apiVersion\": \"v1\", \"code\": %d, \"message\": \"as the test asks\"}"
                                        .formatted(status));
    }
}
