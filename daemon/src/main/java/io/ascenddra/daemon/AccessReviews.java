package io.ascenddra.daemon;

import io.fabric8.kubernetes.api.model.authentication.TokenReviewBuilder;
import io.fabric8.kubernetes.api.model.authentication.TokenReviewStatus;
import io.fabric8.kubernetes.api.model.authentication.UserInfo;
import io.fabric8.kubernetes.api.model.authorization.v1.SubjectAccessReview;
import io.fabric8.kubernetes.api.model.authorization.v1.SubjectAccessReviewBuilder;
import io.fabric8.kubernetes.api.model.authorization.v1.SubjectAccessReviewSpecBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;

/** Asks the API server whose a token is, and whether that user may get a path. It remembers who was allowed. */
public final class AccessReviews {
    private static final Duration FRESH = Duration.ofMinutes(2);

    /** While the API server does not answer, a known scraper still gets the metrics that show the outage. */
    private static final Duration USABLE = Duration.ofHours(1);

    /** Well within a scrape's usual 10 s. */
    private static final Duration REVIEW_LIMIT = Duration.ofSeconds(4);

    private final KubernetesClient client;
    private final LongSupplier nanoTime;
    private final Map<Request, Long> allowedAt = new ConcurrentHashMap<>();

    enum Verdict {
        ALLOWED,
        UNAUTHENTICATED,
        FORBIDDEN
    }

    /** With no audiences, the token must be one for the API server. */
    record Request(String token, List<String> audiences, String path) {}

    AccessReviews(KubernetesClient client, LongSupplier nanoTime) {
        this.client = client;
        this.nanoTime = nanoTime;
    }

    /** Throws a KubernetesClientException if it cannot tell. */
    Verdict check(Request request) {
        long now = nanoTime.getAsLong();
        allowedAt.values().removeIf(time -> now - time > USABLE.toNanos());
        Long known = allowedAt.get(request);
        if (known != null && now - known < FRESH.toNanos()) {
            return Verdict.ALLOWED;
        }
        try {
            Verdict verdict = Deadline.within(REVIEW_LIMIT, () -> review(request));
            allowedAt.compute(request, (key, old) -> verdict == Verdict.ALLOWED ? now : null);
            return verdict;
        } catch (KubernetesClientException e) {
            if (known == null) {
                throw e;
            }
            return Verdict.ALLOWED;
        }
    }

    private Verdict review(Request request) {
        TokenReviewStatus identity = client.tokenReviews()
                .create(new TokenReviewBuilder()
                        .withNewSpec()
                        .withToken(request.token())
                        .withAudiences(request.audiences())
                        .endSpec()
                        .build())
                .getStatus();
        // An authenticator that ignores audiences accepts the token, but does not return the audience.
        if (!Boolean.TRUE.equals(identity.getAuthenticated())
                || !identity.getAudiences().containsAll(request.audiences())) {
            return Verdict.UNAUTHENTICATED;
        }
        SubjectAccessReviewSpecBuilder access =
                new SubjectAccessReviewSpecBuilder().withNewNonResourceAttributes(request.path(), "get");
        return allows(client, identity.getUser(), access) ? Verdict.ALLOWED : Verdict.FORBIDDEN;
    }

    public static boolean mayListAllPods(KubernetesClient client, UserInfo user) {
        return allows(
                client,
                user,
                new SubjectAccessReviewSpecBuilder()
                        .withNewResourceAttributes()
                        .withResource("pods")
                        .withVerb("list")
                        .endResourceAttributes());
    }

    private static boolean allows(KubernetesClient client, UserInfo user, SubjectAccessReviewSpecBuilder access) {
        SubjectAccessReview review = new SubjectAccessReviewBuilder()
                .withSpec(access.withUser(user.getUsername())
                        .withUid(user.getUid())
                        .withGroups(user.getGroups())
                        .withExtra(user.getExtra())
                        .build())
                .build();
        return Boolean.TRUE.equals(client.authorization()
                .v1()
                .subjectAccessReview()
                .create(review)
                .getStatus()
                .getAllowed());
    }
}
