package io.ascenddra.cli.cluster;

import static com.google.common.util.concurrent.Uninterruptibles.sleepUninterruptibly;

import io.ascenddra.api.query.NpuQuery;
import java.time.Duration;

/** Asks the controller about the user's namespace. */
public record ControllerQueries(Cluster cluster) {

    private static final int TOO_MANY_REQUESTS = 429;
    private static final Duration PAUSE = Duration.ofMillis(250);
    private static final int ATTEMPTS = 60;

    public <T> T ask(NpuQuery.Spec question, Class<T> type) {
        String path = cluster.path(NpuQuery.class, Query.CURRENT_NAMESPACE) + "?dryRun=All";
        String query = Cluster.json(NpuQuery.of(question));
        Response response = cluster.server().send("POST", path, query);
        for (int attempt = 1; attempt < ATTEMPTS && response.status() == TOO_MANY_REQUESTS; attempt++) {
            sleepUninterruptibly(PAUSE);
            response = cluster.server().send("POST", path, query);
        }
        return Cluster.parse(
                Cluster.parse(response.orRefuse(), NpuQuery.class).getStatus().answer(), type);
    }
}
