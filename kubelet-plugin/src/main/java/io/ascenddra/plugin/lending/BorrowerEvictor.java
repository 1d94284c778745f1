package io.ascenddra.plugin.lending;

import io.ascenddra.api.claim.Claims;
import io.ascenddra.api.claim.SpareReclaimed;
import io.ascenddra.daemon.EventSpec;
import io.ascenddra.plugin.claims.ClaimSource;
import io.ascenddra.plugin.ledger.Entry;
import io.ascenddra.plugin.ledger.Loan;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Evicts the pods of a recalled claim. Every step can be repeated. */
public record BorrowerEvictor(ClaimSource claims, BorrowerPods pods, Consumer<EventSpec> events) {
    private static final Logger LOG = LoggerFactory.getLogger(BorrowerEvictor.class);
    /** The status codes with which RBAC, admission policies and webhooks deny a request. */
    private static final Set<Integer> DENIED = Set.of(400, 403, 422);

    /**
     * Marks them at once, and deletes them once the borrower has ended. An earlier deletion would have the kubelet send a
     * second SIGTERM.
     */
    void evict(Entry entry, Loan.Recall recall) {
        String message = SpareReclaimed.message(entry.claim(), recall.cause().explanation());
        for (Pod pod : unfinishedPodsOf(entry)) {
            if (pod.getStatus().getConditions().stream()
                    .noneMatch(set -> SpareReclaimed.REASON.equals(set.getReason()))) {
                unlessDenied("mark", pod, () -> {
                    pods.markDisrupted(pod, message);
                    events.accept(EventSpec.warning(EventSpec.reference(pod), SpareReclaimed.REASON, message));
                });
            }
            if (recall.ended() && !pod.isMarkedForDeletion()) {
                unlessDenied("delete", pod, () -> pods.delete(pod));
            }
        }
    }

    /** A denial can last for good, so it must hold up neither the next step nor the claim's unprepare. */
    private static void unlessDenied(String step, Pod pod, Runnable request) {
        try {
            request.run();
        } catch (KubernetesClientException e) {
            if (!DENIED.contains(e.getCode())) {
                throw e;
            }
            LOG.warn(
                    "may not {} the recalled pod {}/{}: {}",
                    step,
                    pod.getMetadata().getNamespace(),
                    pod.getMetadata().getName(),
                    e.getMessage());
        }
    }

    private List<Pod> unfinishedPodsOf(Entry entry) {
        return claims.claimAllocating(entry).stream()
                .flatMap(claims::podsOf)
                .filter(pod -> !Claims.hasEnded(pod))
                .toList();
    }
}
