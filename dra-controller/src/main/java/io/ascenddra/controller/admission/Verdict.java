package io.ascenddra.controller.admission;

import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A write that may go ahead.
 *
 * @param changed the object to store instead; only a mutating webhook may give one
 * @param warnings for {@code kubectl} to print
 */
public record Verdict(@Nullable JsonNode changed, List<String> warnings) {
    public static final Verdict ALLOWED = new Verdict(null, List.of());
}
