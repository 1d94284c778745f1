package io.ascenddra.daemon;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import io.ascenddra.api.RefusedException;
import java.io.IOException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Puts a {@link Route} on a server, and turns what goes wrong into a status with a reason. */
public record JsonHandler(Route route) implements HttpHandler {
    private static final Logger LOG = LoggerFactory.getLogger(JsonHandler.class);

    /** A review holds two versions of an object, and the API server takes none above 3Mi. */
    private static final int LIMIT = 7 << 20;

    @Override
    public void handle(HttpExchange exchange) throws IOException {
        try (exchange) {
            if (!exchange.getRequestMethod().equals("POST")) {
                complain(exchange, 405, "use POST");
                return;
            }
            byte[] body = exchange.getRequestBody().readNBytes(LIMIT + 1);
            if (body.length > LIMIT) {
                complain(exchange, 413, "the body is over 7Mi; send less");
                return;
            }
            answer(exchange, body);
        }
    }

    private void answer(HttpExchange exchange, byte[] body) throws IOException {
        try {
            JsonNode answer = route.answer(JsonMapper.shared().readTree(body));
            send(exchange, 200, "application/json", JsonMapper.shared().writeValueAsBytes(answer));
        } catch (JacksonException | RefusedException e) {
            complain(exchange, 400, "cannot read the request: " + e.getMessage());
        } catch (RuntimeException e) {
            LOG.error("cannot answer {}", exchange.getHttpContext().getPath(), e);
            complain(exchange, 500, "the controller failed; try again, and see its log: " + e);
        }
    }

    private static void complain(HttpExchange exchange, int status, String reason) throws IOException {
        send(exchange, status, "text/plain; charset=utf-8", reason.getBytes(UTF_8));
    }

    private static void send(HttpExchange exchange, int status, String type, byte[] body) throws IOException {
        exchange.getResponseHeaders().set("Content-Type", type);
        exchange.sendResponseHeaders(status, body.length);
        exchange.getResponseBody().write(body);
    }
}
