package io.ascenddra.controller.priority;

import static java.util.stream.Collectors.groupingBy;

import com.google.common.collect.Comparators;
import com.google.common.collect.Lists;
import io.ascenddra.allocation.device.ChipReservation;
import io.ascenddra.allocation.match.RequestResolver;
import io.ascenddra.allocation.priority.ClusterPods;
import io.ascenddra.allocation.priority.ClusterRoom;
import io.ascenddra.allocation.priority.ReservationPlan;
import io.ascenddra.allocation.priority.ReservationPlanner;
import io.ascenddra.allocation.priority.RoomFinder;
import io.ascenddra.allocation.priority.SearchHistory;
import io.ascenddra.allocation.priority.Waiter;
import io.ascenddra.allocation.request.PodDemand;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.controller.cache.ClusterCache;
import io.ascenddra.controller.cache.ClusterSnapshot;
import io.ascenddra.controller.cache.SkippedObjects;
import io.ascenddra.controller.cache.SnapshotBuilder;
import io.ascenddra.daemon.ControlLoop;
import io.ascenddra.daemon.EventSpec;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Plans the reservations from each published snapshot, on a thread of its own, so that a long search delays no slice.
 * Victims are evicted only after their reservation is stored and its chips are withheld.
 */
public final class PriorityReconciler {
    private static final Duration TICK = Duration.ofSeconds(1);
    /** For an allocation that a scheduler began before it saw the chips withheld, which would waste the evictions. */
    private static final Duration BEFORE_EVICTION = Duration.ofMillis(500);

    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(1);

    private final Settings settings;
    private final ClusterCache cache;
    private final SkippedObjects skipped;
    private final Consumer<EventSpec> events;
    private final ReservationStore store;
    private final VictimEvictor evictor;
    private final StartTaints taints;
    private final SearchHistory history = new SearchHistory();
    private final ControlLoop loop = new ControlLoop("reservations");

    private final Map<ChipReservation, Instant> publishedAt = new HashMap<>();
    private volatile @Nullable ClusterSnapshot latest;

    public PriorityReconciler(
            KubernetesClient client,
            String namespace,
            Settings settings,
            ClusterCache cache,
            SkippedObjects skipped,
            Consumer<EventSpec> events) {

        this.settings = settings;
        this.cache = cache;
        this.skipped = skipped;
        this.events = events;
        store = new ReservationStore(client, namespace, events);
        evictor = new VictimEvictor(client, events);
        taints = new StartTaints(client);
        cache.pods().onChange(loop::signal);
    }

    /** {@code withinQuota} is false for a pod that a quota or a Queue would keep from being bound. */
    public void start(Predicate<Waiter> withinQuota) {
        loop.start(() -> {
            long began = System.nanoTime();
            Duration next = reconcile(Instant.now(), withinQuota);
            TimeUnit.NANOSECONDS.sleep(Math.min(System.nanoTime() - began, LONGEST_PAUSE.toNanos()));
            return next;
        });
    }

    public void observe(ClusterSnapshot published) {
        latest = published;
        loop.signal();
    }

    /** Returns when to call it again. */
    private Duration reconcile(Instant now, Predicate<Waiter> withinQuota) {
        ClusterSnapshot snapshot = latest;
        if (snapshot == null) {
            return TICK;
        }
        List<ChipReservation> previous = store.read();
        List<PodDemand> refused = snapshot.pending().stream()
                .filter(pod -> pod.pod().unschedulable())
                .toList();
        if (previous.isEmpty() && refused.stream().allMatch(pod -> pod.demand().mayBorrow())) {
            store.write(List.of(), snapshot.reservations(), now);
            taints.apply(List.of(), pod -> List.of(), snapshot);
            return TICK;
        }
        ClusterPods all = cache.pods().at(now, TICK).orElse(null);
        if (all == null) {
            return Duration.ZERO;
        }
        RequestResolver resolver = cache.resolver();
        RoomFinder finder = new RoomFinder(
                new ClusterRoom(snapshot.nodes(), all, resolver.matcher()),
                pod -> Waiter.replacing(pod, cache.claims()::get, resolver),
                evictor::isEvictable);
        ReservationPlan plan = new ReservationPlanner(settings, finder, history, withinQuota, previous)
                .plan(refused.stream()
                        .flatMap(pod -> all.get(pod.ref()).stream()
                                .map(found -> Waiter.of(found, pod.demand(), pod.nodes(), resolver)))
                        .toList());
        plan.failures().forEach((pod, failure) -> skipped.report(SnapshotBuilder.reference(pod), failure));
        store.write(plan.reservations(), snapshot.reservations(), now);
        plan.abandoned().forEach(this::reportAbandoned);
        taints.apply(plan.reservations(), all::startingWith, snapshot);
        Duration untilEviction = evict(plan.evicting(), snapshot, all, now);
        return plan.unfinished() ? Duration.ZERO : untilEviction;
    }

    private Duration evict(List<ChipReservation> evicting, ClusterSnapshot snapshot, ClusterPods all, Instant now) {
        publishedAt.keySet().retainAll(Set.copyOf(snapshot.reservations()));
        snapshot.reservations().forEach(published -> publishedAt.putIfAbsent(published, now));
        Duration next = TICK;
        for (List<ChipReservation> group :
                evicting.stream().collect(groupingBy(ChipReservation::group)).values()) {
            Instant due = Collections.max(Lists.transform(group, one -> publishedAt.getOrDefault(one, now)))
                    .plus(BEFORE_EVICTION);
            if (now.isBefore(due)) {
                next = Comparators.min(next, Duration.between(now, due));
            } else {
                evictor.evict(group, all);
            }
        }
        return next;
    }

    private void reportAbandoned(ChipReservation reservation) {
        events.accept(EventSpec.warning(
                SnapshotBuilder.reference(reservation.pod()),
                "NpuReservationAbandoned",
                "the scheduler did not bind the pod to the free NPUs that were reserved on %s, so for a while that node is not tried and nothing is evicted for the pod; its FailedScheduling Events give the cause"
                        .formatted(reservation.node())));
    }
}
