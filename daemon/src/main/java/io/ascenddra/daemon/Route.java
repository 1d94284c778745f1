package io.ascenddra.daemon;

import tools.jackson.databind.JsonNode;

/** Answers the JSON that is posted to one path. Every replica serves it, from many threads at once. */
public interface Route {
    JsonNode answer(JsonNode request);
}
