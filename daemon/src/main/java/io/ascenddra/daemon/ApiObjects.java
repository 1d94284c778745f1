package io.ascenddra.daemon;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.Resource;
import java.net.HttpURLConnection;

/** Reads an object that should exist. */
public final class ApiObjects {
    /** The status of a write that the API server's validation refuses. */
    public static final int INVALID = 422;

    private ApiObjects() {}

    /** The client's own {@code require} turns every failure into an exception that is no KubernetesClientException. */
    public static <T> T require(Resource<T> resource, String what) {
        T found = resource.get();
        if (found == null) {
            throw new KubernetesClientException(what + " does not exist", HttpURLConnection.HTTP_NOT_FOUND, null);
        }
        return found;
    }
}
