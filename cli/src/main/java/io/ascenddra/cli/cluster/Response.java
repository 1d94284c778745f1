package io.ascenddra.cli.cluster;

import static java.net.HttpURLConnection.HTTP_FORBIDDEN;
import static java.net.HttpURLConnection.HTTP_NOT_FOUND;
import static java.net.HttpURLConnection.HTTP_UNAUTHORIZED;

import io.ascenddra.api.RefusedException;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/** The HTTP status and the body of an answer of the API server. */
public record Response(int status, String body) {
    private static final int TOO_MANY_REQUESTS = 429;

    public boolean isOk() {
        return status / 100 == 2;
    }

    public boolean isNotFound() {
        return status == HTTP_NOT_FOUND;
    }

    public boolean isForbidden() {
        return status == HTTP_FORBIDDEN;
    }

    public boolean isThrottled() {
        return status == TOO_MANY_REQUESTS;
    }

    /** The body of a success. Any other status is a {@link RefusedException} with the server's message. */
    public String orRefuse() {
        if (status == HTTP_UNAUTHORIZED) {
            throw new RefusedException(
                    "the API server does not accept your credentials; log in again, or check --context and --token");
        }
        if (!isOk()) {
            throw new RefusedException(message());
        }
        return body;
    }

    /** A proxy in front of the API server, or a pod behind it, does not answer with a Status. */
    public String message() {
        String other = "the server answered with status %d: %s".formatted(status, body.strip());
        try {
            return JsonMapper.shared().readTree(body).path("message").asString(other);
        } catch (JacksonException e) {
            return other;
        }
    }
}
