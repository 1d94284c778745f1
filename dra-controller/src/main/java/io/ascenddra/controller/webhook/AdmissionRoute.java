package io.ascenddra.controller.webhook;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Uninterruptibles;
import io.ascenddra.api.RefusedException;
import io.ascenddra.daemon.RetryLaterException;
import io.ascenddra.daemon.Route;
import io.fabric8.kubernetes.api.model.Status;
import io.fabric8.kubernetes.api.model.StatusBuilder;
import io.fabric8.kubernetes.api.model.admission.v1.AdmissionResponse;
import io.fabric8.kubernetes.api.model.admission.v1.AdmissionResponseBuilder;
import io.fabric8.kubernetes.api.model.admission.v1.AdmissionReview;
import io.fabric8.kubernetes.api.model.admission.v1.AdmissionReviewBuilder;
import io.fabric8.zjsonpatch.DiffFlags;
import io.fabric8.zjsonpatch.JsonDiff;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.util.Base64;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * Implements the admission protocol for one webhook.
 *
 * @param webhook refuses by throwing a {@link RefusedException}, or a {@link RetryLaterException}
 */
record AdmissionRoute(Function<AdmissionRequest, AdmissionResult> webhook) implements Route {
    /** A review holds two versions of an object, and the API server takes none above 3Mi. */
    private static final int MAX_BYTES = 7 << 20;

    /** A token takes up to 100 bytes in a tree, and a mutating webhook makes copies of it. */
    private static final int MAX_TOKENS = 250_000;

    /** Requests above this size are handled two at a time, which bounds the memory of all that are in progress. */
    private static final int LARGE_BYTES = 64 << 10;

    private static final Semaphore LARGE_REQUESTS = new Semaphore(2, true);
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(5);
    private static final JsonMapper JSON = JsonMapper.builder(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxDocumentLength(MAX_BYTES)
                            .maxTokenCount(MAX_TOKENS)
                            .build())
                    .disable(StreamReadFeature.AUTO_CLOSE_SOURCE)
                    .build())
            .build();

    @Override
    public Object answer(InputStream body) throws IOException {
        byte[] start = body.readNBytes(LARGE_BYTES);
        if (start.length < LARGE_BYTES) {
            return review(JSON.readTree(start));
        }
        if (!Uninterruptibles.tryAcquireUninterruptibly(LARGE_REQUESTS, LONGEST_WAIT)) {
            throw RetryLaterException.overloaded("too many large requests are being admitted");
        }
        try {
            PushbackInputStream whole = new PushbackInputStream(body, LARGE_BYTES);
            whole.unread(start);
            return review(JSON.readTree(whole));
        } finally {
            LARGE_REQUESTS.release();
        }
    }

    /** The API server passes the message of a Status on to the user. */
    @Override
    public Status error(int status, String message) {
        return new StatusBuilder()
                .withStatus("Failure")
                .withCode(status)
                .withMessage(message)
                .build();
    }

    private AdmissionReview review(JsonNode review) {
        AdmissionRequest request = AdmissionRequest.of(review);
        AdmissionResponse response = new AdmissionResponseBuilder()
                .withUid(request.uid())
                .withAllowed(false)
                .build();
        try {
            allow(request, webhook.apply(request), response);
        } catch (RefusedException e) {
            response.setStatus(error(HttpURLConnection.HTTP_FORBIDDEN, requireNonNull(e.getMessage()))
                    .edit()
                    .withReason("Forbidden")
                    .build());
        } catch (RetryLaterException e) {
            response.setStatus(error(e.status(), requireNonNull(e.getMessage()))
                    .edit()
                    .withReason(
                            e.status() == RetryLaterException.TOO_MANY_REQUESTS
                                    ? "TooManyRequests"
                                    : "ServiceUnavailable")
                    .withNewDetails()
                    .withRetryAfterSeconds(1)
                    .endDetails()
                    .build());
        }
        return new AdmissionReviewBuilder().withResponse(response).build();
    }

    /** The patch is made from the raw JSON, so that it never drops a field that this client library lacks. */
    private static void allow(AdmissionRequest request, AdmissionResult result, AdmissionResponse response) {
        response.setAllowed(true);
        response.setWarnings(result.warnings());
        if (result.changed() != null) {
            JsonNode patch =
                    JsonDiff.asJson(request.object(), result.changed(), DiffFlags.dontNormalizeOpIntoMoveAndCopy());
            response.setPatchType("JSONPatch");
            response.setPatch(Base64.getEncoder().encodeToString(JSON.writeValueAsBytes(patch)));
        }
    }
}
