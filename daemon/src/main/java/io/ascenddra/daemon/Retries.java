package io.ascenddra.daemon;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.util.Optional;
import okhttp3.Interceptor;
import okhttp3.Response;

/**
 * Repeats a request that failed for a temporary reason. The tries share the request's timeout, whereas the Kubernetes
 * client's own retries each get a new one.
 */
final class Retries implements Interceptor {
    private static final int LIMIT = 3;
    private static final Duration FIRST_PAUSE = Duration.ofMillis(100);

    @Override
    public Response intercept(Chain chain) throws IOException {
        long end = System.nanoTime() + chain.call().timeout().timeoutNanos();
        for (int retries = 0; ; retries++) {
            Duration pause = FIRST_PAUSE.multipliedBy(1L << retries);
            try {
                Response response = chain.proceed(chain.request());
                pause = retryAfter(response).orElse(pause);
                if (!isTemporary(response.code()) || retries == LIMIT || !fits(pause, end)) {
                    return response;
                }
                response.close();
            } catch (IOException e) {
                if (retries == LIMIT || !fits(pause, end)) {
                    throw e;
                }
            }
            sleep(pause);
        }
    }

    private static boolean isTemporary(int status) {
        return status == RetryLaterException.TOO_MANY_REQUESTS || status >= HttpURLConnection.HTTP_INTERNAL_ERROR;
    }

    private static Optional<Duration> retryAfter(Response response) {
        return Optional.ofNullable(response.header("Retry-After"))
                .filter(seconds -> seconds.matches("\\d{1,6}"))
                .map(seconds -> Duration.ofSeconds(Long.parseLong(seconds)));
    }

    private static boolean fits(Duration pause, long end) {
        return pause.toNanos() < end - System.nanoTime();
    }

    private static void sleep(Duration pause) throws InterruptedIOException {
        try {
            Thread.sleep(pause.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted before a retry");
        }
    }
}
