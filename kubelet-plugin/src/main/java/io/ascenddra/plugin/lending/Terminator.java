package io.ascenddra.plugin.lending;

import io.ascenddra.api.settings.Settings;
import io.ascenddra.plugin.ledger.Loan;
import io.ascenddra.plugin.shares.ShareProcesses;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Ends the containers of recalled borrowers: SIGTERM, the grace period, then SIGKILL. One thread may use it. */
final class Terminator {
    /** For a shim to end its own process, and for the driver to free that process's memory. */
    private static final Duration AFTER_GRACE = Duration.ofSeconds(1);

    private final ShareProcesses processes;
    private final Settings.Spare settings;
    private final InstantSource clock;
    private final Map<String, List<ProcessHandle>> signalled = new HashMap<>();

    Terminator(ShareProcesses processes, Settings.Spare settings, InstantSource clock) {
        this.processes = processes;
        this.settings = settings;
        this.clock = clock;
    }

    /** Sends whatever signal is due. True if the claim has no process left. */
    boolean advance(String claimUid, Loan.Recall recall) {
        Instant deadline = Instant.ofEpochMilli(recall.at()).plusSeconds(settings.graceSeconds());
        // Without lending the plugin has no hostPID, so it can only leave the borrower's shim its time.
        if (!settings.enabled()) {
            return clock.instant().isAfter(deadline.plus(AFTER_GRACE));
        }
        List<ProcessHandle> left = signalled.getOrDefault(claimUid, List.of());
        // An exiting process has no mounts, but keeps the chip until it is gone. So the known ones are followed to
        // their end.
        if (left.stream().noneMatch(ProcessHandle::isAlive)) {
            left = processes.of(claimUid);
            signalled.put(claimUid, left);
            terminate(left);
        }
        if (!clock.instant().isBefore(deadline)) {
            left.forEach(ProcessHandle::destroyForcibly);
        }
        return left.isEmpty();
    }

    /** A process that has the chip open gets its SIGTERM from the shim, and a second could cut its saving short. */
    private void terminate(List<ProcessHandle> container) {
        Set<Long> signalledByShim = container.isEmpty() ? Set.of() : processes.holdersOfLoans();
        container.stream()
                .filter(process -> process.parent().filter(container::contains).isEmpty())
                .filter(main -> !signalledByShim.contains(main.pid()))
                .forEach(ProcessHandle::destroy);
    }

    void retainOnly(Set<String> claimUids) {
        signalled.keySet().retainAll(claimUids);
    }
}
