package io.ascenddra.plugin.health;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import io.ascenddra.api.node.Chip;
import io.ascenddra.api.node.Vnpu;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.hdk.Hdk;
import io.ascenddra.hdk.HdkException;
import io.ascenddra.plugin.hardware.Hardware;
import io.ascenddra.plugin.ledger.Entry;
import io.ascenddra.plugin.ledger.Ledger;
import io.ascenddra.plugin.ledger.NodeHoldings;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The latest word on each chip, from fault events and from polling. Reading it never waits for the HDK. */
public final class Monitor {
    public static final Duration PERIOD = Duration.ofSeconds(1);

    private static final Logger LOG = LoggerFactory.getLogger(Monitor.class);

    private final Hardware hardware;
    private final Ledger ledger;
    private final Runnable onChange;
    private final Runnable onProgress;
    private final Map<Integer, ChipHealth> healthByChip;
    private final Map<Integer, List<Vnpu>> vnpus = new ConcurrentHashMap<>();
    private List<?> lastNotified = List.of();

    /** {@code onProgress} runs after each chip of a poll. */
    public Monitor(Hardware hardware, Ledger ledger, Settings.Health settings, Runnable onChange, Runnable onProgress) {
        this.hardware = hardware;
        this.ledger = ledger;
        this.onChange = onChange;
        this.onProgress = onProgress;
        healthByChip = hardware.chips().stream().collect(toMap(Chip::index, chip -> new ChipHealth(settings)));
    }

    /** Events matter when polling cannot see a fault: it is over at once, or a slow call holds the HDK. */
    public void listen() {
        try {
            hardware.hdk().onFault(fault -> {
                Optional.ofNullable(healthByChip.get(fault.chip()))
                        .ifPresent(health -> health.recordEvent(fault, Instant.now()));
                notifyIfChanged();
            });
        } catch (HdkException e) {
            LOG.warn("only polling for faults, which misses brief ones: {}", e.getMessage());
        }
    }

    public void poll() {
        for (Chip chip : hardware.chips()) {
            ChipHealth health = requireNonNull(healthByChip.get(chip.index()));
            // One lost message is no reason to withhold a chip.
            pollChip(chip, health)
                    .flatMap(failure -> pollChip(chip, health))
                    .ifPresent(failure -> health.recordPollFailure(failure, Instant.now()));
            onProgress.run();
        }
        notifyIfChanged();
    }

    /** With their faults. */
    public List<Chip> chips() {
        return hardware.chips().stream()
                .map(chip -> requireNonNull(healthByChip.get(chip.index())).applyTo(chip))
                .toList();
    }

    /** As of the last poll. */
    public List<Vnpu> vnpus() {
        return new TreeMap<>(vnpus).values().stream().flatMap(List::stream).toList();
    }

    /** Returns what failed. */
    private Optional<String> pollChip(Chip chip, ChipHealth health) {
        try {
            Hdk.Health level = hardware.hdk().health(chip.index());
            List<Integer> codes = codes(chip, level);
            // A harmless alarm that clears between the two calls would look like a grave one without a code.
            if (level.isSevere()) {
                level = Collections.min(List.of(level, hardware.hdk().health(chip.index())));
            }
            health.recordPoll(level, codes, Instant.now());
            vnpus.put(chip.index(), listVnpus(chip));
            return Optional.empty();
        } catch (HdkException e) {
            return Optional.of(requireNonNull(e.getMessage()));
        } catch (RuntimeException e) {
            // The chip's health is unknown, so it must not stay allocatable, and the other chips must still be polled.
            LOG.error("cannot poll chip {}", chip.index(), e);
            return Optional.of("the plugin cannot poll the chip; see its log");
        }
    }

    /** A chip in a critical state may be past listing them, and its pods must still hear of it. */
    private List<Integer> codes(Chip chip, Hdk.Health level) {
        try {
            return level == Hdk.Health.ABSENT ? List.of() : hardware.hdk().faultCodes(chip.index());
        } catch (HdkException e) {
            if (level == Hdk.Health.CRITICAL) {
                return List.of();
            }
            throw e;
        }
    }

    /** A vNPU that came or went during the look is in the ledger before or after, and must not be called foreign. */
    private List<Vnpu> listVnpus(Chip chip) {
        List<Entry> before = ledger.entries();
        List<Hdk.VirtualNpu> found = hardware.vnpus(chip);
        NodeHoldings around = new NodeHoldings(
                Stream.concat(before.stream(), ledger.entries().stream()).toList(), Map.of());
        return found.stream()
                .map(vnpu -> new Vnpu(
                        chip.index(),
                        vnpu.id(),
                        vnpu.template(),
                        vnpu.group().orElse(null),
                        around.owner(vnpu).isEmpty()))
                .toList();
    }

    private synchronized void notifyIfChanged() {
        List<?> state = Stream.concat(chips().stream(), vnpus().stream()).toList();
        if (!state.equals(lastNotified)) {
            chips().stream()
                    .filter(chip -> !lastNotified.contains(chip) && (chip.fault() != null || !lastNotified.isEmpty()))
                    .forEach(chip ->
                            LOG.warn("chip {}: {}", chip.index(), requireNonNullElse(chip.fault(), "well again")));
            lastNotified = state;
            onChange.run();
        }
    }
}
