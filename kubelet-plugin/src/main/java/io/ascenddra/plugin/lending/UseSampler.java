package io.ascenddra.plugin.lending;

import io.ascenddra.hdk.Sensors;
import io.ascenddra.plugin.ledger.Borrower;
import io.ascenddra.plugin.ledger.Entry;
import io.ascenddra.plugin.ledger.Grant;
import io.ascenddra.plugin.ledger.Ledger;
import io.ascenddra.plugin.shares.ShareProcesses;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;

/** Reads from the HDK what each owner uses, and remembers the recent peaks. What a tenant reports plays no part. */
final class UseSampler {
    private final Sensors sensors;
    private final ShareProcesses processes;
    private final Ledger ledger;
    private final Duration window;
    private final InstantSource clock;
    private final Map<Integer, MemoryUse> latest = new ConcurrentHashMap<>();
    private final Map<Integer, Map<String, RecentPeak>> peaks = new HashMap<>();
    private final Map<Integer, Shortage> shortages = new HashMap<>();

    /** The chip could not hold loans of this size. */
    private record Shortage(long bytes, Instant at) {}

    UseSampler(Sensors sensors, ShareProcesses processes, Ledger ledger, Duration window, InstantSource clock) {
        this.sensors = sensors;
        this.processes = processes;
        this.ledger = ledger;
        this.window = window;
        this.clock = clock;
    }

    /** Empty if the HDK cannot tell. */
    Optional<MemoryUse> read(int chip) {
        return sensors.readProcesses(chip)
                .map(found -> MemoryUse.of(
                        chip,
                        found,
                        ledger.entries(),
                        processes::claimsOf,
                        latest(chip).map(MemoryUse::claimsByPid).orElse(Map.of())));
    }

    /** Whether the driver has yet to let go of a process that has ended. */
    boolean listsEndedProcess(int chip) {
        return sensors.readProcesses(chip).orElse(List.of()).stream()
                .anyMatch(process -> processes.claimsOf(process.hostPid()).isEmpty());
    }

    /** Returns {@link #roomBeside}. A chip that cannot lend is not read, so that a card's use is forgotten with its claim. */
    Optional<Headroom> sample(Owners owners) {
        int chip = owners.chip().index();
        Optional<MemoryUse> use =
                owners.whyNoLoans() == null || !owners.shares().isEmpty()
                        ? read(chip)
                        : Optional.of(new MemoryUse(Map.of(), 0, Map.of()));
        remember(owners, use);
        return roomBeside(owners);
    }

    private synchronized void remember(Owners owners, Optional<MemoryUse> use) {
        int chip = owners.chip().index();
        latest.compute(chip, (key, last) -> use.orElse(null));
        use.ifPresent(found -> {
            Map<String, RecentPeak> known = peaks.getOrDefault(chip, Map.of());
            Map<String, RecentPeak> kept = new HashMap<>();
            for (Entry owner : owners.shares()) {
                RecentPeak peak = known.getOrDefault(owner.uid(), new RecentPeak(window, clock.instant()));
                peak.add(found.bytesOf(owner), clock.instant());
                kept.put(owner.uid(), peak);
            }
            peaks.put(chip, kept);
        });
    }

    private Optional<MemoryUse> latest(int chip) {
        return Optional.ofNullable(latest.get(chip));
    }

    /** Empty in the owner's first window, which starts again when the plugin does. */
    synchronized OptionalLong peakOf(int chip, Entry owner) {
        RecentPeak peak = peaks.getOrDefault(chip, Map.of()).get(owner.uid());
        return peak == null ? OptionalLong.empty() : peak.bytes();
    }

    /** What the owners' recent peaks leave. Empty if the last reading failed. */
    synchronized Optional<Headroom> roomBeside(Owners owners) {
        int chip = owners.chip().index();
        shortages.computeIfPresent(
                chip,
                (key, last) ->
                        owners.shares().isEmpty() || last.at.plus(window).isBefore(clock.instant()) ? null : last);
        long most = Optional.ofNullable(shortages.get(chip))
                .map(last -> last.bytes - 1)
                .orElse(Long.MAX_VALUE);
        return latest(chip)
                .map(use ->
                        owners.leave(owner -> peakOf(chip, owner), use.others()).withAtMost(most));
    }

    /**
     * A recall also shows what the HDK's readings miss: a peak between two of them, or memory that an owner is charged for
     * and does not hold. Without it, each replacement of the borrower would be recalled in turn.
     */
    synchronized void noteRecallForMemory(Entry borrower) {
        for (Grant grant : borrower.grants()) {
            long lent = Borrower.on(grant.chip(), ledger.entries()).stream()
                    .filter(other -> !other.isRecalled() || other.entry().uid().equals(borrower.uid()))
                    .mapToLong(other -> Headroom.quotaOf(other.shares()))
                    .sum();
            shortages.put(grant.chip(), new Shortage(lent, clock.instant()));
        }
    }
}
