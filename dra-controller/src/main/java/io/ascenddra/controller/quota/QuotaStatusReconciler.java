package io.ascenddra.controller.quota;

import io.ascenddra.controller.cache.ObjectCache;
import io.ascenddra.controller.cache.SkippedObjects;
import io.ascenddra.daemon.ControlLoop;
import io.fabric8.kubernetes.api.model.ResourceQuotaBuilder;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.ValidatingWebhookConfiguration;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** The leader's part in quotas: it sets which namespaces the quota webhook guards, and writes each quota's status. */
public final class QuotaStatusReconciler {
    private static final Logger LOG = LoggerFactory.getLogger(QuotaStatusReconciler.class);

    /** Each reconcile lists the claims of the namespaces that changed, so they are spaced out. */
    private static final Duration PAUSE = Duration.ofMillis(500);

    /** Covers changes that no watch here reports, such as the end of a pod that was not translated. */
    private static final Duration RESYNC = Duration.ofMinutes(1);

    private final KubernetesClient client;
    private final QuotaAdmission quotas;
    private final ControlLoop loop = new ControlLoop("quotas");
    private final Set<String> changed = ConcurrentHashMap.newKeySet();
    private final Set<String> known = new HashSet<>();
    private final Resource<ValidatingWebhookConfiguration> webhooks;
    private final ObjectCache<ValidatingWebhookConfiguration> configuration = new ObjectCache<>();
    private Instant nextResync = Instant.EPOCH;

    public QuotaStatusReconciler(KubernetesClient client, QuotaAdmission quotas, SkippedObjects skipped) {
        this.client = client;
        this.quotas = quotas;
        webhooks = client.admissionRegistration()
                .v1()
                .validatingWebhookConfigurations()
                .withName("ascend-dra");
        configuration.onChange(() -> {
            changed.addAll(quotas.awaitingEnforcement());
            loop.signal();
        });
        configuration.watch(webhooks, Optional::of, skipped);
        quotas.onChange(namespace -> {
            changed.add(namespace);
            loop.signal();
        });
    }

    public void start() {
        loop.start(() -> {
            boolean done = reconcile();
            Thread.sleep(PAUSE.toMillis());
            return done ? RESYNC : PAUSE;
        });
    }

    /** Returns whether nothing is left to do. The webhooks come first, so that a quota which shows its usage is in force. */
    boolean reconcile() {
        Set<String> limited = quotas.limitedNamespaces();
        if (Instant.now().isAfter(nextResync)) {
            changed.addAll(limited);
            nextResync = Instant.now().plus(RESYNC);
        }
        boolean scoped = scopeWebhooks(limited);
        for (String namespace : List.copyOf(changed)) {
            changed.remove(namespace);
            try {
                refresh(namespace, limited, scoped);
            } catch (RuntimeException e) {
                LOG.warn(
                        "cannot update the quota usage of namespace {}, and will try again: {}",
                        namespace,
                        e.toString());
                changed.add(namespace);
            }
            loop.reportProgress();
        }
        return changed.isEmpty();
    }

    /** Returns whether the webhooks exist. */
    private boolean scopeWebhooks(Set<String> limited) {
        boolean scoped = false;
        for (ValidatingWebhookConfiguration cached : configuration.values()) {
            ValidatingWebhookConfiguration copy =
                    client.getKubernetesSerialization().clone(cached);
            if (WebhookScope.apply(copy, limited)) {
                webhooks.patch(
                        PatchContext.of(PatchType.JSON_MERGE),
                        client.getKubernetesSerialization().asJson(copy));
            }
            scoped = WebhookScope.checksAllocations(copy);
        }
        return scoped;
    }

    private void refresh(String namespace, Set<String> limited, boolean scoped) {
        for (NpuQuota quota : quotas.in(namespace)) {
            if (quota.limits().isEmpty()) {
                mark(quota, null);
            } else if (!quota.marked() && scoped && limited.contains(namespace)) {
                mark(quota, quota.uid());
            }
        }
        List<QuotaLimit> limits = quotas.limitsIn(namespace);
        if (limits.isEmpty()) {
            if (known.contains(namespace)) {
                quotas.forget(namespace);
                known.remove(namespace);
            }
        } else if (limited.contains(namespace)) {
            known.add(namespace);
            NamespaceUsage usage = quotas.evaluator(namespace).settle(limits);
            quotas.in(namespace).forEach(quota -> writeStatus(quota, usage));
            if (!usage.reserved().isEmpty()) {
                changed.add(namespace);
            }
        } else {
            changed.add(namespace);
        }
    }

    /** Kubernetes leaves alone the keys that it does not count. It counts those that begin with "requests." itself. */
    private void writeStatus(NpuQuota quota, NamespaceUsage usage) {
        Map<String, String> stale = new HashMap<>();
        for (QuotaLimit limit : quota.limits()) {
            long use = usage.use(limit);
            if (!limit.key().startsWith(VendorResourceUsage.REQUESTS)
                    && quota.shown().getOrDefault(limit.key(), -1L) != Math.min(use, 1L << 52)) {
                stale.put(limit.key(), limit.format(use));
            }
        }
        if (!stale.isEmpty()) {
            patchStatus(quota, Map.of("status", Map.of("used", stale)));
        }
    }

    /** Null removes the annotation. */
    private void mark(NpuQuota quota, @Nullable String value) {
        ObjectNode patch = JsonMapper.shared().createObjectNode();
        patch.withObject("/metadata/annotations").put(NpuQuota.ENFORCED, value);
        patchStatus(quota, patch);
    }

    /** The status subresource takes annotations too, and cannot change the limits. */
    private void patchStatus(NpuQuota quota, Object patch) {
        // Given only a name, the client would read the object first.
        client.resource(new ResourceQuotaBuilder()
                        .withNewMetadata()
                        .withNamespace(quota.namespace())
                        .withName(quota.name())
                        .endMetadata()
                        .build())
                .subresource("status")
                .patch(
                        PatchContext.of(PatchType.JSON_MERGE),
                        JsonMapper.shared().writeValueAsString(patch));
    }
}
