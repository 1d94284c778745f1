package io.ascenddra.controller.quota;

import io.ascenddra.api.Quantities;
import io.ascenddra.daemon.ControlLoop;
import io.ascenddra.daemon.Informers;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.ResourceQuota;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.ValidatingWebhookConfiguration;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The leader's part in quotas: it sets which namespaces are strict, and shows each quota's use in its status. */
public final class QuotaStatusReconciler {
    private static final Logger LOG = LoggerFactory.getLogger(QuotaStatusReconciler.class);

    /** Each round lists the claims of the namespaces that changed. */
    private static final Duration PAUSE = Duration.ofMillis(500);

    /** For what no watch here reports, such as the end of a pod that was not translated. */
    private static final Duration FULL_ROUND = Duration.ofMinutes(1);

    private final KubernetesClient client;
    private final QuotaAdmission quotas;
    private final ControlLoop wakeup = new ControlLoop("quotas");
    private final Set<String> changed = ConcurrentHashMap.newKeySet();
    private final Set<String> known = new HashSet<>();
    private Instant nextFullRound = Instant.EPOCH;
    private final Resource<ValidatingWebhookConfiguration> webhooks;
    private final SharedIndexInformer<ValidatingWebhookConfiguration> watch;

    public QuotaStatusReconciler(KubernetesClient client, QuotaAdmission quotas) {
        this.client = client;
        this.quotas = quotas;
        webhooks = client.admissionRegistration()
                .v1()
                .validatingWebhookConfigurations()
                .withName("ascend-dra");
        watch = Informers.start(webhooks, (configuration, gone) -> wakeup.signal());
        quotas.onChange(namespace -> {
            changed.add(namespace);
            wakeup.signal();
        });
    }

    public void start() {
        wakeup.start(() -> {
            Set<String> limited = quotas.limitedNamespaces();
            if (Instant.now().isAfter(nextFullRound)) {
                changed.addAll(limited);
                nextFullRound = Instant.now().plus(FULL_ROUND);
            }
            boolean done = round(limited);
            Thread.sleep(PAUSE.toMillis());
            return done ? FULL_ROUND : PAUSE;
        });
    }

    /** The webhooks come first, so that a quota which shows its use is in force. */
    private boolean round(Set<String> limited) {
        if (!succeeds("set the quota webhooks' namespaces", () -> divide(limited))) {
            return false;
        }
        for (String namespace : List.copyOf(changed)) {
            changed.remove(namespace);
            if (!succeeds("count the use of namespace " + namespace, () -> refresh(namespace, limited))) {
                changed.add(namespace);
            }
        }
        return changed.isEmpty();
    }

    private void divide(Set<String> limited) {
        for (ValidatingWebhookConfiguration cached : watch.getStore().list()) {
            ValidatingWebhookConfiguration copy =
                    client.getKubernetesSerialization().clone(cached);
            if (WebhookScope.apply(copy, limited)) {
                webhooks.patch(
                        PatchContext.of(PatchType.JSON_MERGE),
                        client.getKubernetesSerialization().asJson(copy));
            }
        }
    }

    private void refresh(String namespace, Set<String> limited) {
        List<QuotaLimit> limits = quotas.limitsIn(namespace);
        if (limits.isEmpty()) {
            if (known.contains(namespace)) {
                quotas.forget(namespace);
                known.remove(namespace);
            }
        } else if (limited.contains(namespace)) {
            known.add(namespace);
            NamespaceUsage account = quotas.teller(namespace).settle(limits);
            quotas.in(namespace).forEach(quota -> show(quota, account));
            if (!account.reserved().isEmpty()) {
                changed.add(namespace);
            }
        } else {
            changed.add(namespace);
        }
    }

    /** Kubernetes leaves alone the keys that it does not count. It counts those that begin with "requests." itself. */
    private void show(ResourceQuota quota, NamespaceUsage account) {
        Map<String, Quantity> shown =
                quota.getStatus() == null ? Map.of() : quota.getStatus().getUsed();
        Map<String, String> stale = new HashMap<>();
        for (QuotaLimit limit : quotas.limitsOf(quota)) {
            Quantity old = shown.get(limit.key());
            long use = account.use(limit);
            if (!limit.key().startsWith(VendorResourceUsage.REQUESTS)
                    && (old == null || Quantities.wholeNumber(old) != Math.min(use, 1L << 52))) {
                stale.put(limit.key(), limit.format(use));
            }
        }
        if (!stale.isEmpty()) {
            client.resource(quota)
                    .subresource("status")
                    .patch(
                            PatchContext.of(PatchType.JSON_MERGE),
                            client.getKubernetesSerialization().asJson(Map.of("status", Map.of("used", stale))));
        }
    }

    private static boolean succeeds(String what, Runnable work) {
        try {
            work.run();
            return true;
        } catch (RuntimeException e) {
            LOG.warn("cannot {}, and will try again: {}", what, e.toString());
            return false;
        }
    }
}
