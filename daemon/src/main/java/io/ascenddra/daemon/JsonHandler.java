package io.ascenddra.daemon;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import io.ascenddra.api.RefusedException;
import java.io.IOException;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.core.JacksonException;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.databind.json.JsonMapper;

/**
 * Serves a {@link Route}, and turns each kind of failure into an HTTP status with a message.
 *
 * @param turns bounds the memory of the requests that are being answered. Only a caller with a token takes one
 * @param hasToken tests the request's path, since the API server and the schedulers can send no other credential
 */
public record JsonHandler(Route route, Semaphore turns, Predicate<String> hasToken) implements HttpHandler {
    private static final Logger LOG = LoggerFactory.getLogger(JsonHandler.class);
    private static final Pattern TIMEOUT = Pattern.compile("(?:^|&)timeout=(\\d{1,2})s");
    private static final int DEFAULT_TIMEOUT_SECONDS = 15;

    @Override
    public void handle(HttpExchange exchange) throws IOException {
        try (exchange) {
            try {
                if (!hasToken.test(exchange.getRequestURI().getPath())) {
                    fail(
                            exchange,
                            HttpURLConnection.HTTP_UNAUTHORIZED,
                            "the path has no valid token; call the configured URL");
                } else if (exchange.getRequestMethod().equals("POST")) {
                    Object answer = Deadline.within(timeToAnswer(exchange), () -> answerInTurn(exchange));
                    send(exchange, HttpURLConnection.HTTP_OK, answer);
                } else {
                    fail(exchange, HttpURLConnection.HTTP_BAD_METHOD, "use POST");
                }
            } catch (StreamConstraintsException e) {
                fail(
                        exchange,
                        HttpURLConnection.HTTP_ENTITY_TOO_LARGE,
                        "the request is too large; send less: " + e.getOriginalMessage());
            } catch (JacksonException | RefusedException e) {
                fail(exchange, HttpURLConnection.HTTP_BAD_REQUEST, "cannot read the request: " + e.getMessage());
            } catch (RetryLaterException e) {
                fail(exchange, e.status(), requireNonNull(e.getMessage()));
            } catch (RuntimeException | StackOverflowError e) {
                LOG.error("cannot answer {}", exchange.getHttpContext().getPath(), e);
                fail(
                        exchange,
                        HttpURLConnection.HTTP_INTERNAL_ERROR,
                        "the controller failed; try again, and see its log: " + e);
            }
        }
    }

    private Object answerInTurn(HttpExchange exchange) throws IOException {
        turns.acquireUninterruptibly();
        try {
            return route.answer(exchange.getRequestBody());
        } finally {
            turns.release();
        }
    }

    /** The API server names its timeout in the query. A fifth of that is left for the answer to reach it. */
    private static Duration timeToAnswer(HttpExchange exchange) {
        Matcher timeout =
                TIMEOUT.matcher(requireNonNullElse(exchange.getRequestURI().getRawQuery(), ""));
        return Duration.ofSeconds(timeout.find() ? Integer.parseInt(timeout.group(1)) : DEFAULT_TIMEOUT_SECONDS)
                .multipliedBy(4)
                .dividedBy(5);
    }

    static void send(HttpExchange exchange, int status, Object answer) throws IOException {
        byte[] body = JsonMapper.shared().writeValueAsBytes(answer);
        exchange.getResponseHeaders().set("Content-Type", "application/json");
        exchange.sendResponseHeaders(status, body.length);
        exchange.getResponseBody().write(body);
    }

    /** A client that is still sending would get a reset instead of the answer. The server's request timeout ends this. */
    private void fail(HttpExchange exchange, int status, String message) throws IOException {
        exchange.getRequestBody().transferTo(OutputStream.nullOutputStream());
        send(exchange, status, route.error(status, message));
    }
}
