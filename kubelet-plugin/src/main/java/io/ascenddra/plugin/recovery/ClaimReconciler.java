package io.ascenddra.plugin.recovery;

import io.ascenddra.plugin.claims.ClaimSource;
import io.ascenddra.plugin.ledger.Entry;
import io.ascenddra.plugin.ledger.Ledger;
import io.ascenddra.plugin.prepare.Preparer;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Restores prepared claims after a start, retries failed releases, and unprepares stale claims. */
public final class ClaimReconciler {
    public static final Duration PERIOD = Duration.ofSeconds(5);

    private static final Logger LOG = LoggerFactory.getLogger(ClaimReconciler.class);

    private final Preparer preparer;
    private final StaleClaimCollector staleClaims;
    private final Runnable afterChange;
    private final Runnable onProgress;
    private final List<StartupTask> startupTasks = new ArrayList<>();

    private record StartupTask(String description, Action action) {}

    private interface Action {
        void run() throws IOException;
    }

    /** {@code onProgress} runs after each claim, whether or not the work on it succeeded. */
    public ClaimReconciler(
            Ledger ledger, Preparer preparer, ClaimSource claimSource, Runnable afterChange, Runnable onProgress) {
        this.preparer = preparer;
        this.afterChange = afterChange;
        this.onProgress = onProgress;
        staleClaims = new StaleClaimCollector(ledger, preparer, claimSource, onProgress);
        // The kubelet does not repeat a prepare when the plugin restarts, nor when a container restarts.
        for (Entry entry : ledger.entries()) {
            startupTasks.add(new StartupTask("restore " + entry.holder(), () -> preparer.restore(entry.uid())));
        }
        startupTasks.add(new StartupTask("remove orphaned files", preparer::removeOrphanedFiles));
    }

    /** Has the next reconcile look for stale claims. A restarted kubelet may have lost its checkpoint. */
    public void requestAudit() {
        staleClaims.requestAudit();
    }

    public void reconcile(InstantSource clock) {
        boolean hasWork = !startupTasks.isEmpty()
                || staleClaims.hasStaleEntries()
                || !preparer.releaseFailures().isEmpty();
        startupTasks.removeIf(this::tryRun);
        preparer.retryReleases();
        staleClaims.collect(clock);
        if (hasWork) {
            afterChange.run();
        }
    }

    private boolean tryRun(StartupTask task) {
        try {
            task.action().run();
            return true;
        } catch (IOException | RuntimeException e) {
            LOG.warn("cannot {}, will retry: {}", task.description(), e.toString());
            return false;
        } finally {
            onProgress.run();
        }
    }
}
