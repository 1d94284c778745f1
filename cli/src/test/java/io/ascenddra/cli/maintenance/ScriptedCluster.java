package io.ascenddra.cli.maintenance;

import io.ascenddra.cli.FakeCluster;
import io.ascenddra.cli.FakeCluster.Result;
import io.ascenddra.cli.cluster.ApiServer;
import io.ascenddra.cli.cluster.Response;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.function.Supplier;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A {@link FakeCluster} with one node that records each write, and lets the test say what follows it. */
final class ScriptedCluster implements ApiServer {
    static final Response OK = new Response(200, "{}");

    final FakeCluster objects = new FakeCluster("node-1");
    final List<Write> writes = new ArrayList<>();

    /** One for each write in turn. Further writes succeed and change nothing. */
    final Queue<Supplier<Response>> reactions = new ArrayDeque<>();

    record Write(String request, JsonNode body) {}

    ScriptedCluster() {
        nodeMetadata("labels: {}");
    }

    void nodeMetadata(String fields) {
        objects.put("nodes", "node-1", "{name: node-1, resourceVersion: '7', %s}".formatted(fields), "spec: {}");
    }

    void then(Runnable change) {
        reactions.add(() -> {
            change.run();
            return OK;
        });
    }

    Result npu(String line) {
        return FakeCluster.npu(this, line.split(" ", -1));
    }

    @Override
    public String namespace() {
        return "default";
    }

    @Override
    public Response send(String method, String path, String body) {
        if (method.equals("GET")) {
            return objects.get(path);
        }
        writes.add(new Write(method + " " + path, JsonMapper.shared().readTree(body)));
        return reactions.isEmpty() ? OK : reactions.remove().get();
    }
}
