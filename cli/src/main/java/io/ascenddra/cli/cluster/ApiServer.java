package io.ascenddra.cli.cluster;

/** The CLI's only access to the cluster. */
public interface ApiServer {
    /** The namespace of the flags, of the kubeconfig's context or of the pod, or else {@code default}. */
    String namespace();

    /**
     * Returns the response whatever its status, and throws {@code RefusedException} if there is none.
     *
     * @param path URL-encoded, with its query, from the root of the API
     * @param body empty for none; for {@code PATCH}, a JSON merge patch
     */
    Response send(String method, String path, String body);

    default Response get(String path) {
        return send("GET", path, "");
    }
}
