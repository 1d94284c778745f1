package io.ascenddra.controller.admission;

import io.ascenddra.api.RefusedException;
import tools.jackson.databind.JsonNode;

/**
 * One write that the API server asks about.
 *
 * @param uid of this call, not of the object
 * @param operation {@code CREATE} or {@code UPDATE}
 * @param dryRun if so, the answer must leave no trace
 * @param oldObject null or missing, as a JSON node, on a create
 */
public record Review(
        String uid,
        String operation,
        String kind,
        String namespace,
        boolean dryRun,
        JsonNode object,
        JsonNode oldObject) {

    static Review of(JsonNode admissionReview) {
        JsonNode request = admissionReview.path("request");
        if (!request.path("uid").isString() || !request.path("object").isObject()) {
            throw new RefusedException("it has no request.uid or no request.object; send an AdmissionReview");
        }
        return new Review(
                request.path("uid").asString(),
                request.path("operation").asString(""),
                request.at("/kind/kind").asString(""),
                request.path("namespace").asString(""),
                request.path("dryRun").asBoolean(false),
                request.path("object"),
                request.path("oldObject"));
    }
}
