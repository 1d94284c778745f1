package io.ascenddra.controller.webhook;

import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A write that may go ahead.
 *
 * @param changed the object to store instead; only a mutating webhook may give one
 * @param warnings for {@code kubectl} to print
 */
public record AdmissionResult(@Nullable JsonNode changed, List<String> warnings) {
    public static final AdmissionResult ALLOWED = new AdmissionResult(null, List.of());
}
