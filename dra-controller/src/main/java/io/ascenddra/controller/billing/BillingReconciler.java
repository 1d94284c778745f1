package io.ascenddra.controller.billing;

import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.api.billing.PriceHistory;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.controller.cache.ClusterCache;
import io.ascenddra.controller.cache.SkippedObjects;
import io.ascenddra.daemon.ControlLoop;
import io.ascenddra.daemon.LiveSettings;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** The leader's billing work. A change of prices counts from when it is noted here. */
public final class BillingReconciler {
    static final Duration PERIOD = Duration.ofMinutes(10);

    /** Until then, a bill can begin or end at any second of a day. */
    private static final int EXACT_DAYS = 2;

    private final UsageStore store;
    private final Supplier<Settings> settings;
    private final Predicate<String> isAlive;

    BillingReconciler(UsageStore store, Supplier<Settings> settings, Predicate<String> isAlive) {
        this.isAlive = isAlive;
        this.store = store;
        this.settings = settings;
    }

    public static void start(
            KubernetesClient client, LiveSettings settings, ClusterCache cache, SkippedObjects skipped) {
        ControlLoop loop = new ControlLoop("billing");
        BillingReconciler reconciler = new BillingReconciler(
                new ApiUsageStore(client, skipped, loop::reportProgress),
                settings,
                name -> cache.node(name).filter(BillingReconciler::isReachable).isPresent());
        settings.onChange(loop::signal);
        loop.start(PERIOD, () -> reconciler.reconcile(Instant.now()));
    }

    void reconcile(Instant now) {
        LocalDate today = settings.get().billing().dayOf(now);
        notePrices(now).ifPresent(prices -> new DailyMerger(store, prices).mergeBefore(today.minusDays(EXACT_DAYS)));
        new Retention(store, settings.get().billing()).deleteExpired(today);
        new LateNodeMarker(store, isAlive).mark(now);
    }

    private static boolean isReachable(NodeDevices node) {
        return node.state().taints().stream()
                .noneMatch(taint -> taint.getKey().equals("node.kubernetes.io/unreachable"));
    }

    /** Empty if the stored history cannot be read. */
    private Optional<PriceHistory> notePrices(Instant now) {
        return store.find(PriceHistory.class, PriceHistory.NONE).map(stored -> {
            PriceHistory current = stored.record().withSettings(settings.get().prices(), now.toEpochMilli());
            return current.equals(stored.record())
                    ? current
                    : store.write(stored, current).record();
        });
    }
}
