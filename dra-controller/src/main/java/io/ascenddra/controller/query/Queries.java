package io.ascenddra.controller.query;

import io.ascenddra.allocation.request.PodInfo;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.query.NpuQuery;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.controller.cache.ClusterCache;
import io.ascenddra.daemon.RetryLaterException;
import io.fabric8.kubernetes.api.model.authentication.UserInfo;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;

/** Answers each topic. The API server has checked that the user may ask about the namespace. */
public final class Queries {
    /** Admission shares the webhooks' threads, so a query never waits for its turn. */
    private static final int AT_ONCE = 4;

    private final TopQuery top;
    private final WhyQuery why;
    private final BillingQuery billing;

    /** A namespace has one query in progress at most, so that it cannot keep the others out. */
    private final Set<String> inProgress = new HashSet<>();

    public Queries(
            KubernetesClient client,
            String driverNamespace,
            Supplier<Settings> settings,
            ClusterCache cache,
            Function<PodInfo, Optional<String>> quotaRefusal) {
        top = new TopQuery(client, driverNamespace, cache);
        why = new WhyQuery(client, settings, cache, quotaRefusal);
        billing = new BillingQuery(client, settings);
    }

    /** Throws a {@link RefusedException} or a {@link RetryLaterException}. */
    public Object answer(String namespace, NpuQuery.Spec query, UserInfo user) {
        begin(namespace);
        try {
            return switch (query.topic()) {
                case TOP -> top.answer(namespace);
                case WHY -> why.answer(namespace, query, user);
                case BILLING_TERMS -> billing.terms(namespace);
                case BILLING_RECORDS -> billing.records(namespace, query);
            };
        } catch (KubernetesClientException e) {
            throw RetryLaterException.after("answer the query", e);
        } finally {
            end(namespace);
        }
    }

    private synchronized void begin(String namespace) {
        if (inProgress.size() >= AT_ONCE || !inProgress.add(namespace)) {
            throw RetryLaterException.overloaded("the controller is answering other queries");
        }
    }

    private synchronized void end(String namespace) {
        inProgress.remove(namespace);
    }
}
