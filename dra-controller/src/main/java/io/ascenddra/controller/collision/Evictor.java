package io.ascenddra.controller.collision;

import io.ascenddra.allocation.request.NpuClaim;
import io.ascenddra.allocation.request.PodRef;
import io.ascenddra.api.claim.Claims;
import io.ascenddra.api.claim.SpareReclaimed;
import io.ascenddra.controller.metrics.ControllerMetrics;
import io.ascenddra.daemon.EventSpec;
import io.ascenddra.daemon.Evictions;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Evicts the pod of a claim that lost a collision, if a controller will recreate it. Either way an Event says why. */
record Evictor(KubernetesClient client, Consumer<EventSpec> events) {
    private static final Logger LOG = LoggerFactory.getLogger(Evictor.class);

    /** Returns false if it has to be tried again. */
    boolean repair(NpuClaim claim, String why) {
        return forEachPod(claim, pod -> !"Pending".equals(pod.getStatus().getPhase()) || repair(pod, claim, why));
    }

    /** Evicts pods that have started too, and those that nothing recreates, as a recall does. False as for {@link #repair}. */
    boolean evictBorrowers(NpuClaim claim, String why) {
        return forEachPod(claim, pod -> {
            if (!evict(pod)) {
                return false;
            }
            String message = SpareReclaimed.message(claim.key(), why);
            LOG.info("{}", message);
            events.accept(EventSpec.warning(EventSpec.reference(pod), SpareReclaimed.REASON, message));
            return true;
        });
    }

    /** Leaves out the pods that have ended or are being deleted. */
    private boolean forEachPod(NpuClaim claim, Predicate<Pod> action) {
        try {
            boolean done = true;
            for (PodRef consumer : claim.reservedFor()) {
                Pod pod = client.pods()
                        .inNamespace(consumer.namespace())
                        .withName(consumer.name())
                        .get();
                if (pod != null
                        && !Claims.hasEnded(pod)
                        && !pod.isMarkedForDeletion()
                        && pod.getMetadata().getUid().equals(consumer.uid())) {
                    done &= action.test(pod);
                }
            }
            return done;
        } catch (KubernetesClientException e) {
            LOG.warn("cannot repair claim {}, and will try again: {}", claim.key(), e.getMessage());
            return false;
        }
    }

    private boolean repair(Pod pod, NpuClaim claim, String why) {
        // A replacement pod would reserve the same claim, which outlives this pod, and get the same device.
        boolean getsNewClaim = claim.owner() != null
                && claim.owner().pod().uid().equals(pod.getMetadata().getUid());
        boolean recreated = pod.getMetadata().getOwnerReferences().stream()
                .anyMatch(owner -> Boolean.TRUE.equals(owner.getController()));
        boolean evicts = getsNewClaim && recreated;
        if (evicts && !evict(pod)) {
            return false;
        }
        String outcome = evicts
                ? "the pod was evicted, so that it is rescheduled"
                : "the pod stays Pending until it can have the device; " + remedy(getsNewClaim, recreated);
        String message = "claim %s: %s; %s".formatted(claim.key(), why, outcome);
        LOG.warn("{}", message);
        ControllerMetrics.COLLISIONS.inc();
        events.accept(EventSpec.warning(EventSpec.reference(pod), "NpuCollision", message));
        return true;
    }

    private static String remedy(boolean getsNewClaim, boolean recreated) {
        String delete = "to get another, delete " + (getsNewClaim ? "the pod" : "every pod of the claim at once");
        return recreated
                ? delete
                : delete + ", then create this pod again from its manifest, because no controller will";
    }

    private boolean evict(Pod pod) {
        ObjectMeta metadata = pod.getMetadata();
        return new Evictions(client).evict(metadata.getNamespace(), metadata.getName(), metadata.getUid(), false);
    }
}
