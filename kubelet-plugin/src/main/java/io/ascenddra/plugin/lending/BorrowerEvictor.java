package io.ascenddra.plugin.lending;

import io.ascenddra.daemon.EventSpec;
import io.ascenddra.plugin.claims.ClaimSource;
import io.ascenddra.plugin.ledger.Entry;
import io.ascenddra.plugin.ledger.Loan;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.List;
import java.util.function.Consumer;

/** Evicts the pods of a recalled claim. Every step can be repeated. */
public record BorrowerEvictor(ClaimSource claims, BorrowerPods pods, Consumer<EventSpec> events) {
    /**
     * Marks them at once, and deletes them once the borrower has ended. An earlier deletion would have the kubelet send a
     * second SIGTERM.
     */
    void evict(Entry entry, Loan.Recall recall) {
        String message = "%s: its spare capacity is taken back, because %s"
                .formatted(entry.holder(), recall.cause().explanation());
        for (Pod pod : unfinishedPodsOf(entry)) {
            if (pod.getStatus().getConditions().stream()
                    .noneMatch(set -> BorrowerPods.REASON.equals(set.getReason()))) {
                pods.markDisrupted(pod, message);
                events.accept(EventSpec.warning(EventSpec.reference(pod), BorrowerPods.REASON, message));
            }
            if (recall.ended() && !pod.isMarkedForDeletion()) {
                pods.delete(pod);
            }
        }
    }

    private List<Pod> unfinishedPodsOf(Entry entry) {
        return claims.claimAllocating(entry).stream()
                .flatMap(claims::podsOf)
                .filter(pod -> !List.of("Succeeded", "Failed")
                        .contains(String.valueOf(pod.getStatus().getPhase())))
                .toList();
    }
}
