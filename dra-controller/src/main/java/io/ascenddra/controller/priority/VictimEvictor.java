package io.ascenddra.controller.priority;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.ascenddra.allocation.device.ChipReservation;
import io.ascenddra.allocation.priority.ClusterPods;
import io.ascenddra.allocation.request.PodRef;
import io.ascenddra.controller.cache.SnapshotBuilder;
import io.ascenddra.controller.metrics.ControllerMetrics;
import io.ascenddra.daemon.EventSpec;
import io.ascenddra.daemon.Evictions;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Evicts the victims of reservations, and tells both sides. */
final class VictimEvictor {
    private static final Logger LOG = LoggerFactory.getLogger(VictimEvictor.class);

    /** Longer than the cache takes to show an eviction. A pod that was refused is spared for as long. */
    private static final Duration REMEMBERED = Duration.ofSeconds(30);

    /** A webhook that is down can fail one pod's eviction for as long as it is. */
    private static final int MOST_FAILURES = 5;

    private final Evictions evictions;
    private final Consumer<EventSpec> events;

    /** Whether each recent attempt succeeded. */
    private final Cache<PodRef, Boolean> attempts =
            CacheBuilder.newBuilder().expireAfterWrite(REMEMBERED).build();

    private final Cache<PodRef, Integer> failures =
            CacheBuilder.newBuilder().expireAfterWrite(REMEMBERED).build();

    VictimEvictor(KubernetesClient client, Consumer<EventSpec> events) {
        evictions = new Evictions(client);
        this.events = events;
    }

    boolean isEvictable(PodRef pod) {
        return attempts.asMap().getOrDefault(pod, true);
    }

    /** For the reservations of one group. It evicts nobody unless a dry run accepts every victim. */
    void evict(List<ChipReservation> group, ClusterPods pods) {
        Map<PodRef, ChipReservation> victims = new LinkedHashMap<>();
        group.forEach(reservation -> reservation.victims().stream()
                .filter(victim -> pods.get(victim)
                        .filter(found -> found.deletion() == null)
                        .isPresent())
                .filter(victim -> !attempts.asMap().getOrDefault(victim, false))
                .forEach(victim -> victims.put(victim, reservation)));
        List<PodRef> chosen = group.stream()
                .flatMap(reservation -> reservation.victims().stream())
                .distinct()
                .toList();
        // A budget may have shrunk since the choice, and each dry run would pass alone.
        if (victims.size() == chosen.size()
                && !pods.budgetsAllow(chosen.stream().flatMap(victim -> pods.get(victim).stream()))) {
            chosen.forEach(victim -> attempts.put(victim, false));
            return;
        }
        if (!victims.keySet().stream().allMatch(victim -> attempt(victim, true))) {
            return;
        }
        for (Map.Entry<PodRef, ChipReservation> victim : victims.entrySet()) {
            if (!attempt(victim.getKey(), false)) {
                return;
            }
            attempts.put(victim.getKey(), true);
            report(victim.getKey(), victim.getValue());
        }
    }

    /** After a failure of the API server itself, the same victims are tried again. A pod that has gone counts as evicted. */
    private boolean attempt(PodRef victim, boolean dryRun) {
        String refusal = "a PodDisruptionBudget forbids it";
        try {
            if (evictions.evict(victim.namespace(), victim.name(), victim.uid(), dryRun)) {
                return true;
            }
        } catch (KubernetesClientException e) {
            if (e.getCode() == HttpURLConnection.HTTP_NOT_FOUND) {
                return true;
            }
            if (e.getCode() / 100 != 4 && failures.asMap().merge(victim, 1, Integer::sum) < MOST_FAILURES) {
                LOG.warn("cannot evict pod {}, and will try again: {}", victim, e.getMessage());
                return false;
            }
            refusal = e.getMessage();
        }
        LOG.warn("cannot evict pod {}, so other victims will be chosen: {}", victim, refusal);
        attempts.put(victim, false);
        return false;
    }

    private void report(PodRef victim, ChipReservation reservation) {
        boolean preempted = reservation.phase() == ChipReservation.Phase.PREEMPTING;
        String message = preempted
                ? "preempted by pod %s, of priority %d, for NPUs of %s"
                        .formatted(reservation.pod(), reservation.priority(), reservation.node())
                : "evicted to free NPUs of %s for pod %s; a place is reserved for its replacement"
                        .formatted(reservation.node(), reservation.pod());
        LOG.info("pod {}: {}", victim, message);
        ControllerMetrics.EVICTIONS
                .labelValues(preempted ? "preemption" : "consolidation")
                .inc();
        events.accept(
                EventSpec.warning(SnapshotBuilder.reference(victim), preempted ? "NpuPreempted" : "NpuMoved", message));
    }
}
