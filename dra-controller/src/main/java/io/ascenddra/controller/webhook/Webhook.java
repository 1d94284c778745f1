package io.ascenddra.controller.webhook;

import io.ascenddra.api.RefusedException;
import io.ascenddra.daemon.Route;
import io.fabric8.zjsonpatch.DiffFlags;
import io.fabric8.zjsonpatch.JsonDiff;
import java.util.Base64;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * Speaks the admission protocol for one rule.
 *
 * @param rule refuses by throwing a {@link RefusedException}
 */
public record Webhook(Function<AdmissionRequest, AdmissionResult> rule) implements Route {
    private static final int FORBIDDEN = 403;

    @Override
    public JsonNode answer(JsonNode request) {
        AdmissionRequest review = AdmissionRequest.of(request);
        ObjectNode answer = JsonMapper.shared()
                .createObjectNode()
                .put("apiVersion", "admission.k8s.io/v1")
                .put("kind", "AdmissionReview");
        ObjectNode response = answer.putObject("response").put("uid", review.uid());
        try {
            allow(review, rule.apply(review), response);
        } catch (RefusedException e) {
            response.put("allowed", false)
                    .putObject("status")
                    .put("code", FORBIDDEN)
                    .put("reason", "Forbidden")
                    .put("message", e.getMessage());
        }
        return answer;
    }

    private static void allow(AdmissionRequest review, AdmissionResult verdict, ObjectNode response) {
        response.put("allowed", true);
        verdict.warnings().forEach(response.putArray("warnings")::add);
        if (verdict.changed() != null) {
            JsonNode patch =
                    JsonDiff.asJson(review.object(), verdict.changed(), DiffFlags.dontNormalizeOpIntoMoveAndCopy());
            response.put("patchType", "JSONPatch")
                    .put(
                            "patch",
                            Base64.getEncoder()
                                    .encodeToString(JsonMapper.shared().writeValueAsBytes(patch)));
        }
    }
}
