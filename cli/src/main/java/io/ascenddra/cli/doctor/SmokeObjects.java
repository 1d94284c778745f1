package io.ascenddra.cli.doctor;

import io.ascenddra.api.RefusedException;
import io.ascenddra.cli.cluster.Cluster;
import io.ascenddra.cli.cluster.Query;
import io.ascenddra.cli.cluster.Response;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;

/**
 * Creates the smoke test's objects, and deletes them when it is closed or when SIGINT, SIGTERM or SIGHUP ends the
 * program. The methods exclude each other, so a signal cannot overtake a creation and miss its object.
 */
final class SmokeObjects implements AutoCloseable {
    private static final int TRIES = 3;

    private final Cluster cluster;
    private final Consumer<String> warn;
    private final Deque<Created> created = new ArrayDeque<>();
    private boolean closed;

    private record Created(Class<? extends HasMetadata> type, String name) {}

    SmokeObjects(Cluster cluster, Consumer<String> warn) {
        this.cluster = cluster;
        this.warn = warn;
        // The hook stays, so that a signal during an ordinary close waits for it.
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
    }

    synchronized void create(Class<? extends HasMetadata> type, JsonNode manifest) {
        if (closed) {
            throw new RefusedException("the smoke test was interrupted");
        }
        // Recorded first: a request that times out may still have created the object.
        created.push(new Created(type, manifest.at("/metadata/name").asString()));
        Response response =
                cluster.server().send("POST", cluster.path(type, Query.CURRENT_NAMESPACE), manifest.toString());
        if (response.status() / 100 == 4) {
            created.pop();
        }
        response.orRefuse();
    }

    /** Never throws, so that one failure neither leaves the other objects nor hides the test's result. */
    @Override
    public synchronized void close() {
        closed = true;
        while (!created.isEmpty()) {
            delete(created.pop(), TRIES);
        }
    }

    private void delete(Created object, int tries) {
        try {
            cluster.delete(object.type(), object.name());
        } catch (RefusedException e) {
            if (tries > 1) {
                delete(object, tries - 1);
                return;
            }
            warn.accept("warning: an object of the smoke test is left (%s); run: kubectl -n %s delete %s %s"
                    .formatted(
                            e.getMessage(),
                            cluster.server().namespace(),
                            HasMetadata.getSingular(object.type()),
                            object.name()));
        }
    }
}
