package io.ascenddra.plugin.lending;

import io.ascenddra.hdk.Sensors;
import io.ascenddra.plugin.ledger.Entry;
import io.ascenddra.plugin.ledger.Ledger;
import io.ascenddra.plugin.shares.ShareProcesses;
import java.time.Duration;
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

    /** A chip that cannot lend is not read, so that a card's use is forgotten with its claim. */
    void sample(Owners owners) {
        int chip = owners.chip().index();
        Optional<MemoryUse> use =
                owners.whyNoLoans() == null || !owners.shares().isEmpty()
                        ? read(chip)
                        : Optional.of(new MemoryUse(Map.of(), 0, Map.of()));
        remember(owners, use);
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
    Optional<Room> roomBeside(Owners owners) {
        int chip = owners.chip().index();
        return latest(chip).map(use -> owners.leave(owner -> peakOf(chip, owner), use.others()));
    }

    boolean hasChipOpen(long pid) {
        return latest.values().stream().anyMatch(use -> use.claimsByPid().containsKey(pid));
    }
}
