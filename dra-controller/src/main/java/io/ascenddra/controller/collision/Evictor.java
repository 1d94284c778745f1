package io.ascenddra.controller.collision;

import io.ascenddra.api.claim.Claims;
import io.ascenddra.controller.metrics.ControllerMetrics;
import io.ascenddra.daemon.EventRecorder;
import io.ascenddra.daemon.EventSpec;
import io.fabric8.kubernetes.api.model.DeleteOptionsBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.policy.v1.EvictionBuilder;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaimConsumerReference;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Has the pod of a stranded claim placed again, if something will recreate it. Either way an Event says why. */
public record Evictor(KubernetesClient client, EventRecorder events) {
    private static final Logger LOG = LoggerFactory.getLogger(Evictor.class);

    /** Returns false if it has to be tried again. */
    public boolean repair(ResourceClaim claim, String why) {
        try {
            boolean done = true;
            for (ResourceClaimConsumerReference consumer : claim.getStatus().getReservedFor()) {
                Pod pod = "pods".equals(consumer.getResource())
                        ? client.pods()
                                .inNamespace(claim.getMetadata().getNamespace())
                                .withName(consumer.getName())
                                .get()
                        : null;
                if (pod != null
                        && hasYetToStart(pod)
                        && pod.getMetadata().getUid().equals(consumer.getUid())) {
                    done &= repair(pod, claim, why);
                }
            }
            return done;
        } catch (KubernetesClientException e) {
            LOG.warn("cannot repair claim {}, and will try again: {}", Claims.key(claim), e.getMessage());
            return false;
        }
    }

    private boolean repair(Pod pod, ResourceClaim claim, String why) {
        // A new pod would reserve a claim that outlives this one, and be sent to the same device.
        boolean getsNewClaim = claim.hasOwnerReferenceFor(pod);
        boolean recreated = pod.getMetadata().getOwnerReferences().stream()
                .anyMatch(owner -> Boolean.TRUE.equals(owner.getController()));
        boolean evicts = getsNewClaim && recreated;
        if (evicts && !evict(pod)) {
            return false;
        }
        String outcome = evicts
                ? "the pod was evicted, so that it is placed again"
                : "the pod waits; delete %s to have it placed again"
                        .formatted(getsNewClaim ? "it" : "every pod of the claim");
        String message = "claim %s: %s; %s".formatted(Claims.key(claim), why, outcome);
        LOG.warn("{}", message);
        ControllerMetrics.COLLISIONS.inc();
        events.send(EventSpec.warning(
                EventSpec.pod(
                        pod.getMetadata().getNamespace(),
                        pod.getMetadata().getName(),
                        pod.getMetadata().getUid()),
                "NpuCollision",
                message));
        return true;
    }

    private boolean evict(Pod pod) {
        return client.pods()
                .resource(pod)
                .evict(new EvictionBuilder()
                        .withNewMetadata()
                        .withNamespace(pod.getMetadata().getNamespace())
                        .withName(pod.getMetadata().getName())
                        .endMetadata()
                        .withDeleteOptions(new DeleteOptionsBuilder()
                                .withNewPreconditions()
                                .withUid(pod.getMetadata().getUid())
                                .endPreconditions()
                                .build())
                        .build());
    }

    private static boolean hasYetToStart(Pod pod) {
        return "Pending".equals(pod.getStatus().getPhase()) && !pod.isMarkedForDeletion();
    }
}
