package io.ascenddra.plugin.recovery;

import io.ascenddra.plugin.claims.ClaimSource;
import io.ascenddra.plugin.ledger.Entry;
import io.ascenddra.plugin.ledger.Ledger;
import io.ascenddra.plugin.prepare.Preparer;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Unprepares stale ledger entries: those whose claim was deleted, deallocated or reallocated. The kubelet never
 * unprepares a claim that it has forgotten, or whose prepare finished after both the call and the pod had ended.
 */
final class StaleClaimCollector {
    /** Lets the kubelet stop the containers of a force-deleted pod, and unprepare the claim itself. */
    private static final Duration GRACE_PERIOD = Duration.ofMinutes(2);

    private static final Duration AUDIT_PERIOD = Duration.ofMinutes(10);
    private static final Logger LOG = LoggerFactory.getLogger(StaleClaimCollector.class);

    private final Ledger ledger;
    private final Preparer preparer;
    private final ClaimSource claimSource;
    private final Runnable onProgress;
    private final AtomicBoolean auditRequested = new AtomicBoolean();
    private final Set<String> uidsToCheck = new LinkedHashSet<>();
    /** Keyed by the entry, not the UID, so that a claim that is prepared again gets a new grace period. */
    private final Map<Entry, Instant> staleSince = new HashMap<>();

    private Instant auditedAt = Instant.EPOCH;

    StaleClaimCollector(Ledger ledger, Preparer preparer, ClaimSource claimSource, Runnable onProgress) {
        this.ledger = ledger;
        this.preparer = preparer;
        this.claimSource = claimSource;
        this.onProgress = onProgress;
    }

    void requestAudit() {
        auditRequested.set(true);
    }

    boolean hasStaleEntries() {
        return !staleSince.isEmpty();
    }

    void collect(InstantSource clock) {
        enqueueDueEntries(clock.instant());
        for (String uid : List.copyOf(uidsToCheck)) {
            uidsToCheck.remove(uid);
            try {
                check(uid, clock);
            } catch (IOException | RuntimeException e) {
                LOG.warn("cannot check or unprepare claim {}, will retry: {}", uid, e.toString());
                uidsToCheck.add(uid);
                // During an outage each call takes seconds to fail. The next reconcile starts with the other claims.
                if (e instanceof KubernetesClientException) {
                    return;
                }
            } finally {
                onProgress.run();
            }
        }
    }

    private void enqueueDueEntries(Instant now) {
        if (auditRequested.getAndSet(false) || now.isAfter(auditedAt.plus(AUDIT_PERIOD))) {
            ledger.entries().forEach(entry -> uidsToCheck.add(entry.uid()));
            auditedAt = now;
        }
        staleSince.forEach((entry, since) -> {
            if (!ledger.contains(entry) || now.isAfter(since.plus(GRACE_PERIOD))) {
                uidsToCheck.add(entry.uid());
            }
        });
        staleSince.keySet().removeIf(entry -> !ledger.contains(entry));
    }

    private void check(String uid, InstantSource clock) throws IOException {
        Entry entry = ledger.find(uid).orElse(null);
        if (entry == null || claimSource.stillAllocates(entry)) {
            staleSince.remove(entry);
            return;
        }
        Instant now = clock.instant();
        Instant since = staleSince.computeIfAbsent(entry, unused -> now);
        if (now.isAfter(since.plus(GRACE_PERIOD)) && preparer.unprepareIfUnchanged(entry)) {
            LOG.warn("{} is no longer allocated, and the kubelet did not unprepare it; unprepared it", entry.holder());
            staleSince.remove(entry);
        }
    }
}
