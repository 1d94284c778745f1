package io.ascenddra.plugin.metrics;

import io.ascenddra.api.node.Chip;
import io.ascenddra.api.usage.ChipLoad;
import io.ascenddra.api.usage.Use;
import io.ascenddra.hdk.Sensors;
import io.ascenddra.plugin.ledger.Grant;
import io.ascenddra.plugin.ledger.Reservation;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Caches the HDK's sensor readings, so that scrapes never wait for it. The readings expire if the HDK hangs. */
final class ChipSampler {
    private static final Duration MAX_AGE = Duration.ofSeconds(30);
    private static final Sensors.Readings NONE = new Sensors.Readings(null, null, null, null);

    private final Sensors sensors;
    private final InstantSource clock;
    private final Runnable onProgress;
    private final Map<Integer, Long> leastUsed = new ConcurrentHashMap<>();
    private volatile Sample last = new Sample(Instant.EPOCH, Map.of(), Map.of(), Map.of());

    /** {@code held} has the memory that the HDK lists for the processes or the vNPUs of each chip that has a claim. */
    private record Sample(
            Instant at,
            Map<Integer, Sensors.Readings> chips,
            Map<Grant, Sensors.VnpuLoad> vnpus,
            Map<Integer, Long> held) {}

    /** {@code onProgress} runs after each chip and vNPU, because each reading can queue behind a slow prepare. */
    ChipSampler(Sensors sensors, InstantSource clock, Runnable onProgress) {
        this.sensors = sensors;
        this.clock = clock;
        this.onProgress = onProgress;
    }

    void sample(List<Chip> chips, List<Reservation> reservations) {
        Map<Grant, Sensors.VnpuLoad> vnpus = new HashMap<>();
        Map<Integer, Long> held = new HashMap<>();
        for (Reservation reservation : reservations) {
            Grant grant = reservation.item().grant();
            if (chips.stream().noneMatch(chip -> chip.index() == grant.chip())) {
                continue;
            }
            if (grant instanceof Grant.Partition vnpu && vnpu.vnpuId() != null) {
                sensors.readVnpu(vnpu.chip(), vnpu.vnpuId()).ifPresent(load -> vnpus.put(vnpu, load));
                onProgress.run();
            } else if (!held.containsKey(grant.chip())) {
                held.put(grant.chip(), heldByProcesses(grant.chip()));
                onProgress.run();
            }
        }
        vnpus.forEach((vnpu, load) -> held.merge(vnpu.chip(), load.usedBytes(), Long::sum));
        Map<Integer, Sensors.Readings> readings = new HashMap<>();
        for (Chip chip : chips) {
            readings.put(chip.index(), sensors.read(chip.index()));
            onProgress.run();
        }
        readings.forEach((chip, found) -> Optional.ofNullable(found.memory())
                .ifPresent(raw -> leastUsed.merge(chip, raw.usedBytes(), Math::min)));
        last = new Sample(clock.instant(), readings, vnpus, held);
    }

    private long heldByProcesses(int chip) {
        return sensors.readProcesses(chip).orElse(List.of()).stream()
                .mapToLong(Sensors.ProcessMemory::usedBytes)
                .sum();
    }

    ChipLoad loadOf(Chip chip) {
        Sensors.Readings readings =
                fresh().map(sample -> sample.chips.get(chip.index())).orElse(NONE);
        Optional<Sensors.Memory> memory = Optional.ofNullable(readings.memory());
        Use use = new Use(
                readings.busyPercent() == null ? null : readings.busyPercent().doubleValue(),
                memory.map(raw -> usedByWorkloads(chip, raw)).orElse(null));
        return new ChipLoad(
                chip,
                use,
                memory.map(Sensors.Memory::usedBytes).orElse(null),
                memory.map(Sensors.Memory::totalBytes).orElse(null),
                readings.celsius(),
                readings.watts());
    }

    /**
     * Subtracts the chip's idle memory use. The catalogue overestimates it, so the lowest observed use counts if
     * smaller. A chip that was in use when the plugin started has not been seen idle, and its tenants tell more.
     */
    private long usedByWorkloads(Chip chip, Sensors.Memory raw) {
        long idleUse = Math.min(
                raw.totalBytes() - chip.memory().count(), leastUsed.getOrDefault(chip.index(), Long.MAX_VALUE));
        return Math.max(last.held.getOrDefault(chip.index(), 0L), raw.usedBytes() - idleUse);
    }

    Use useOf(Reservation vnpu) {
        return fresh().map(sample -> sample.vnpus.get(vnpu.item().grant()))
                .map(load -> new Use(load.busyPercent() * vnpu.resources().cores() / 100.0, load.usedBytes()))
                .orElse(Use.UNKNOWN);
    }

    private Optional<Sample> fresh() {
        return Optional.of(last).filter(sample -> clock.instant().isBefore(sample.at.plus(MAX_AGE)));
    }
}
