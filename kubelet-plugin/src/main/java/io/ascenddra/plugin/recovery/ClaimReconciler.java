package io.ascenddra.plugin.recovery;

import io.ascenddra.plugin.claims.ClaimSource;
import io.ascenddra.plugin.ledger.Entry;
import io.ascenddra.plugin.ledger.Ledger;
import io.ascenddra.plugin.prepare.Preparer;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finishes, in the background, what a crash, a reboot or a failing chip left undone. */
public final class ClaimReconciler {
    public static final Duration PERIOD = Duration.ofSeconds(5);

    /** For a kubelet to stop the containers of a pod that was deleted by force, and to unprepare its claim itself. */
    private static final Duration KUBELET_FIRST = Duration.ofMinutes(2);

    /** The kubelet never unprepares a claim that it has forgotten, or whose prepare outlasted both its call and its pod. */
    private static final Duration AUDIT_PERIOD = Duration.ofMinutes(10);

    private static final Logger LOG = LoggerFactory.getLogger(ClaimReconciler.class);

    private final Ledger ledger;
    private final Preparer preparer;
    private final ClaimSource claimSource;
    private final Runnable afterChange;
    private final Map<String, Chore> chores = new ConcurrentHashMap<>();
    private final AtomicBoolean auditDue = new AtomicBoolean();
    private final Map<String, Instant> claimsGone = new HashMap<>();
    private Instant auditedAt = Instant.EPOCH;

    private interface Chore {
        void run() throws IOException;
    }

    public ClaimReconciler(Ledger ledger, Preparer preparer, ClaimSource claimSource, Runnable afterChange) {
        this.ledger = ledger;
        this.preparer = preparer;
        this.claimSource = claimSource;
        this.afterChange = afterChange;
        // The kubelet repeats no prepare for a plugin that restarts, and a container can restart without one.
        ledger.entries()
                .forEach(entry -> chores.put(
                        "restore " + entry.holder() + " (" + entry.uid() + ")", () -> preparer.restore(entry.uid())));
        chores.put("remove stray files", preparer::sweep);
    }

    /** A kubelet that has just started may have lost its own record, and would then never unprepare. */
    public void audit() {
        auditDue.set(true);
    }

    public void reconcile(Instant now) {
        boolean busy = !chores.isEmpty()
                || !claimsGone.isEmpty()
                || !preparer.releaseFailures().isEmpty();
        chores.entrySet().removeIf(chore -> succeeds(chore.getKey(), chore.getValue()));
        boolean audits = auditDue.getAndSet(false) || now.isAfter(auditedAt.plus(AUDIT_PERIOD));
        if (audits && !succeeds("check the ledger against the claims", () -> findClaimsGone(now))) {
            audit();
        }
        claimsGone
                .entrySet()
                .removeIf(gone -> now.isAfter(gone.getValue().plus(KUBELET_FIRST))
                        && succeeds("unprepare claim " + gone.getKey(), () -> unprepareIfGone(gone.getKey())));
        preparer.retryReleases();
        if (busy) {
            afterChange.run();
        }
    }

    private void findClaimsGone(Instant now) {
        ledger.entries().stream().filter(this::isGone).forEach(entry -> claimsGone.putIfAbsent(entry.uid(), now));
        auditedAt = now;
    }

    private void unprepareIfGone(String uid) throws IOException {
        Entry entry = ledger.find(uid).filter(this::isGone).orElse(null);
        if (entry != null) {
            LOG.warn("{} is gone, and the kubelet has not unprepared it; doing so now", entry.holder());
            preparer.unprepare(uid);
        }
    }

    private boolean isGone(Entry entry) {
        return !claimSource.stillAllocates(entry);
    }

    private static boolean succeeds(String what, Chore chore) {
        try {
            chore.run();
            return true;
        } catch (IOException | RuntimeException e) {
            LOG.warn("cannot {}, and will try again: {}", what, e.toString());
            return false;
        }
    }
}
