package io.ascenddra.controller.slices;

import io.ascenddra.allocation.device.ClusterFeatures;
import io.ascenddra.allocation.request.PodRef;
import io.ascenddra.controller.cache.SchedulerCache;
import io.ascenddra.daemon.ControlLoop;
import io.ascenddra.daemon.SchedulingGates;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Removes {@link SchedulerCache#GATE} from pods, once the slices that their scheduler needs are published. */
public final class GateRemover {
    private static final Logger LOG = LoggerFactory.getLogger(GateRemover.class);
    /** For the scheduler to see the slices before it sees the pod. */
    private static final Duration GRACE = Duration.ofSeconds(1);
    /** A node whose slices cannot be written must not keep pods from all the others. */
    private static final Duration LONGEST_WAIT = Duration.ofMinutes(1);

    private final KubernetesClient client;
    private final ControlLoop loop = new ControlLoop("gates");
    private List<PodRef> gated = List.of();
    private Instant opensAt = Instant.MAX;

    GateRemover(KubernetesClient client) {
        this.client = client;
    }

    public static GateRemover start(KubernetesClient client) {
        GateRemover remover = new GateRemover(client);
        remover.loop.start(GRACE, () -> remover.removeDue(Instant.now()));
        return remover;
    }

    /** The slices were published for these {@code features}, on every node if {@code complete}. */
    synchronized void published(List<PodRef> pods, ClusterFeatures features, boolean complete, Instant now) {
        gated = pods;
        opensAt = features.whySteeringIsNeeded().isEmpty()
                ? Instant.MAX
                : Collections.min(List.of(opensAt, now.plus(complete ? GRACE : LONGEST_WAIT)));
        loop.signal();
    }

    void removeDue(Instant now) {
        for (PodRef pod : due(now)) {
            try {
                new SchedulingGates(client).remove(pod.namespace(), pod.name(), pod.uid(), SchedulerCache.GATE);
            } catch (KubernetesClientException e) {
                LOG.warn("cannot remove the scheduling gate of pod {}, and will try again: {}", pod, e.getMessage());
            }
            loop.reportProgress();
        }
    }

    private synchronized List<PodRef> due(Instant now) {
        return now.isBefore(opensAt) ? List.of() : gated;
    }
}
