package io.ascenddra.daemon;

import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.HttpURLConnection;

/** A valid request cannot be answered now. The caller should send it again. */
public final class RetryLaterException extends RuntimeException {
    public static final int TOO_MANY_REQUESTS = 429;

    private final int status;

    private RetryLaterException(int status, String message) {
        super(message + "; try again");
        this.status = status;
    }

    public static RetryLaterException overloaded(String message) {
        return new RetryLaterException(TOO_MANY_REQUESTS, message);
    }

    /** {@code action} is what the failed API call was for, such as {@code check the quota}. */
    public static RetryLaterException after(String action, KubernetesClientException failure) {
        return new RetryLaterException(
                failure.getCode() == TOO_MANY_REQUESTS ? TOO_MANY_REQUESTS : HttpURLConnection.HTTP_UNAVAILABLE,
                "cannot %s now: %s"
                        .formatted(
                                action,
                                failure.getStatus() == null
                                        ? failure.getMessage()
                                        : failure.getStatus().getMessage()));
    }

    /** The HTTP status: 429 or 503. */
    public int status() {
        return status;
    }
}
