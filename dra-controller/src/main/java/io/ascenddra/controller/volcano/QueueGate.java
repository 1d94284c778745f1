package io.ascenddra.controller.volcano;

import static java.util.stream.Collectors.toSet;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.ascenddra.allocation.priority.PodGroup;
import io.ascenddra.allocation.request.PodRef;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.controller.cache.ClaimCache;
import io.ascenddra.controller.cache.ObjectCache;
import io.ascenddra.controller.cache.OptionalCache;
import io.ascenddra.controller.cache.SkippedObjects;
import io.ascenddra.controller.cache.SnapshotBuilder;
import io.ascenddra.daemon.ControlLoop;
import io.ascenddra.daemon.EventSpec;
import io.ascenddra.daemon.SchedulingGates;
import io.ascenddra.translation.pod.PodSpecCleanup;
import io.ascenddra.translation.vendor.ResourceNames;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Removes the gate from the pods that fit their Queues. Only the leader does, so no two decisions overlap. */
public final class QueueGate {
    private static final Logger LOG = LoggerFactory.getLogger(QueueGate.class);
    private static final Duration PERIOD = Duration.ofSeconds(1);
    private static final Duration PAUSE = Duration.ofMillis(100);
    private static final String API = "scheduling.volcano.sh";

    private final ControlLoop loop = new ControlLoop("volcano-queues");
    private final ObjectCache<QueuedPod> pods = new ObjectCache<>();
    private final OptionalCache<QueueLimits> queues;
    private final OptionalCache<PodGroup> groups;
    private final Duration patience;
    private final QueueUsage usage;
    private final SchedulingGates gates;
    private final Consumer<EventSpec> events;

    /** Those that the cache may still show with their gate. */
    private final Set<PodRef> released = new HashSet<>();

    /** The last reason that each pod was given. It is repeated before its Event expires, after an hour by default. */
    private final Cache<PodRef, String> told =
            CacheBuilder.newBuilder().expireAfterWrite(Duration.ofMinutes(30)).build();

    private QueueGate(
            KubernetesClient client,
            Settings settings,
            ClaimCache claims,
            OptionalCache<PodGroup> groups,
            SkippedObjects skipped,
            Consumer<EventSpec> events) {
        this.events = events;
        patience = Duration.ofSeconds(settings.reservation().afterSeconds());
        usage = new QueueUsage(claims::get);
        gates = new SchedulingGates(client);
        ResourceNames legacy = new ResourceNames(settings.legacy());
        queues = new OptionalCache<>(
                client,
                new OptionalCache.Kind(API, List.of("v1beta1"), "Queue", "queues", false),
                queue -> QueueLimits.of(queue, legacy::has),
                skipped);
        this.groups = groups;
        pods.watch(
                client.pods().inAnyNamespace().withField("spec.schedulerName", PodSpecCleanup.VOLCANO),
                QueuedPod::of,
                skipped);
    }

    /** Returns after the first lists. */
    public static QueueGate start(
            KubernetesClient client,
            Settings settings,
            ClaimCache claims,
            OptionalCache<PodGroup> groups,
            SkippedObjects skipped,
            Consumer<EventSpec> events) {
        QueueGate gate = new QueueGate(client, settings, claims, groups, skipped, events);
        gate.pods.onChange(gate.loop::signal);
        gate.queues.onChange(gate.loop::signal);
        gate.loop.start(() -> {
            gate.reconcile();
            Thread.sleep(PAUSE.toMillis());
            return PERIOD;
        });
        return gate;
    }

    /** False for a pod of Volcano that its Queue's capability keeps from being bound. */
    public boolean hasRoomFor(PodRef waiting) {
        return pods.get(waiting.toString())
                .map(pod -> new QueueAdmission(new HashMap<>(queues.asMap()), new HashMap<>(groups.asMap()), usage)
                        .hasRoomFor(pod, pods.values()))
                .orElse(true);
    }

    private void reconcile() {
        List<QueuedPod> all = List.copyOf(pods.values());
        Set<PodRef> gated =
                all.stream().filter(QueuedPod::isGated).map(QueuedPod::ref).collect(toSet());
        released.retainAll(gated);
        if (gated.isEmpty()) {
            return;
        }
        // Volcano may have been installed since the last look.
        queues.refreshIfAbsent();
        groups.refreshIfAbsent();
        QueueAdmission.Decision decision = new QueueAdmission(
                        Map.copyOf(queues.asMap()), Map.copyOf(groups.asMap()), usage)
                .decide(
                        all.stream()
                                .map(pod -> released.contains(pod.ref()) ? pod.admitted() : pod)
                                .toList(),
                        Instant.now().minus(patience));
        decision.admitted().forEach(this::release);
        decision.refused().forEach((pod, reason) -> {
            if (!reason.equals(told.getIfPresent(pod))) {
                told.put(pod, reason);
                events.accept(EventSpec.warning(SnapshotBuilder.reference(pod), "NpuQueueFull", reason));
            }
        });
    }

    private void release(PodRef pod) {
        try {
            gates.remove(pod.namespace(), pod.name(), pod.uid(), PodGroup.QUEUE_GATE);
            released.add(pod);
        } catch (KubernetesClientException e) {
            LOG.warn("cannot remove the scheduling gate of pod {}, and will try again: {}", pod, e.getMessage());
        }
        loop.reportProgress();
    }
}
