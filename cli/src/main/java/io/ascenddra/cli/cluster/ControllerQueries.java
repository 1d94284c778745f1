package io.ascenddra.cli.cluster;

import io.ascenddra.api.query.NpuQuery;

/** Asks the controller about the user's namespace. */
public record ControllerQueries(Cluster cluster) {

    public <T> T ask(NpuQuery.Spec question, Class<T> type) {
        String path = cluster.path(NpuQuery.class, Query.CURRENT_NAMESPACE) + "?dryRun=All";
        Response response = cluster.server().send("POST", path, Cluster.json(NpuQuery.of(question)));
        return Cluster.parse(
                Cluster.parse(response.orRefuse(), NpuQuery.class).getStatus().answer(), type);
    }
}
