package io.ascenddra.plugin.health;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.ascenddra.api.node.Chip;
import io.ascenddra.api.node.FaultClearance;
import io.ascenddra.api.node.Vnpu;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.hdk.Hdk;
import io.ascenddra.hdk.HdkException;
import io.ascenddra.hdk.Links;
import io.ascenddra.plugin.hardware.Hardware;
import io.ascenddra.plugin.ledger.Entry;
import io.ascenddra.plugin.ledger.Ledger;
import io.ascenddra.plugin.ledger.NodeHoldings;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tracks each chip's health and vNPUs from fault events and polling. Readers never wait for the HDK. */
public final class Monitor {
    public static final Duration PERIOD = Duration.ofSeconds(1);

    /** Links and ECC counts take several calls a chip, which share the HDK's one thread with prepares. */
    public static final Duration LINKS_PERIOD = Duration.ofSeconds(5);

    private static final Logger LOG = LoggerFactory.getLogger(Monitor.class);

    private final Hardware hardware;
    private final Ledger ledger;
    private final Runnable onChange;
    private final Runnable onProgress;
    private final Map<Integer, FaultHistoryFile> historyFiles;
    private final Map<Integer, ChipHealth> healthByChip;
    private final Map<Integer, List<Vnpu>> vnpus = new ConcurrentHashMap<>();
    private List<?> lastNotified = List.of();
    private volatile IntPredicate isResetting = chip -> false;

    /** {@code onProgress} runs after each chip of a poll. */
    public Monitor(
            Hardware hardware,
            Ledger ledger,
            Path stateDir,
            Supplier<Settings.Health> settings,
            Runnable onChange,
            Runnable onProgress) {
        this.hardware = hardware;
        this.ledger = ledger;
        this.onChange = onChange;
        this.onProgress = onProgress;
        historyFiles =
                hardware.chips().stream().collect(toMap(Chip::index, chip -> new FaultHistoryFile(stateDir, chip)));
        healthByChip = hardware.chips().stream()
                .collect(toMap(
                        Chip::index,
                        chip -> new ChipHealth(
                                settings,
                                chip.uuid(),
                                requireNonNull(historyFiles.get(chip.index()))
                                        .read()
                                        .orElse(null))));
    }

    /** A chip keeps the health that it had before a reset until it has booted. */
    public void ignoreWhileResetting(IntPredicate chips) {
        isResetting = chips;
    }

    /** Subscribes to fault events. Polling misses a fault that clears at once, and is delayed by slow HDK calls. */
    public void listen() {
        try {
            hardware.hdk().onFault(fault -> {
                Optional.ofNullable(healthByChip.get(fault.chip()))
                        .filter(health -> !isResetting.test(fault.chip()))
                        .ifPresent(health -> health.recordEvent(fault, Instant.now()));
                notifyIfChanged();
            });
        } catch (HdkException e) {
            LOG.warn("cannot subscribe to fault events; polling may miss brief faults: {}", e.getMessage());
        }
    }

    public void poll() {
        for (Chip chip : hardware.chips()) {
            ChipHealth health = requireNonNull(healthByChip.get(chip.index()));
            recordAnyReset();
            // Retries once, so that a single failed call does not withhold a chip.
            pollChip(chip, health)
                    .flatMap(failure -> pollChip(chip, health))
                    .filter(failure -> !isResetting.test(chip.index()))
                    .ifPresent(failure -> health.recordPollFailure(failure, Instant.now()));
            onProgress.run();
        }
        notifyIfChanged();
    }

    /** A link that cannot be read keeps its state. If the whole chip does not answer, {@link #poll} withholds it. */
    public void pollLinks(Runnable onLinkProgress) {
        Map<Integer, List<Links.Status>> found = new HashMap<>();
        healthByChip.forEach((chip, health) -> {
            hardware.hdk()
                    .sensors()
                    .readEcc(chip)
                    .filter(ecc -> !isResetting.test(chip))
                    .ifPresent(ecc -> health.recordEcc(ecc, Instant.now()));
            try {
                found.put(chip, hardware.hdk().links().status(chip));
            } catch (HdkException e) {
                LOG.debug("cannot read the links of chip {}: {}", chip, e.getMessage());
            }
            onLinkProgress.run();
        });
        recordAnyReset();
        found.keySet().removeIf(isResetting::test);
        Set<Links.Kind> up = found.values().stream()
                .flatMap(List::stream)
                .filter(link -> link.state() != Links.State.DOWN)
                .map(Links.Status::kind)
                .collect(toSet());
        found.forEach((chip, links) -> requireNonNull(healthByChip.get(chip)).recordLinks(links, up, Instant.now()));
        notifyIfChanged();
    }

    /** Every chip is told, because a reset also takes down the other end of a link. */
    private void recordAnyReset() {
        if (hardware.hdk().chips().stream().anyMatch(isResetting::test)) {
            healthByChip.values().forEach(ChipHealth::recordReset);
        }
    }

    /** Clears the history of each chip whose {@link FaultClearance} among the Node's annotations has a new value. */
    public void clearOnRequest(Map<String, String> annotations) {
        healthByChip.forEach((chip, health) -> {
            if (health.recordClearance(
                    FaultClearance.requested(annotations, chip).orElse(""))) {
                LOG.info("an operator cleared the fault history of chip {}", chip);
            }
        });
        notifyIfChanged();
    }

    /** Whether the chip is withheld until an operator clears its history. */
    public boolean isIsolated(int chip) {
        return requireNonNull(healthByChip.get(chip)).whyIsolated().isPresent();
    }

    /** The chips, with their current faults. */
    public List<Chip> chips() {
        return hardware.chips().stream()
                .map(chip -> requireNonNull(healthByChip.get(chip.index())).applyTo(chip))
                .toList();
    }

    /** As of the last poll. */
    public List<Vnpu> vnpus() {
        return new TreeMap<>(vnpus).values().stream().flatMap(List::stream).toList();
    }

    /** Returns the failure's message, or empty on success. */
    private Optional<String> pollChip(Chip chip, ChipHealth health) {
        if (isResetting.test(chip.index())) {
            return Optional.empty();
        }
        try {
            Hdk.Health level = hardware.hdk().health(chip.index());
            List<Integer> codes = codes(chip, level);
            // Reads the level again. A harmless alarm that cleared between the two calls would look like a severe alarm
            // without a code.
            if (level.isSevere()) {
                level = Collections.min(List.of(level, hardware.hdk().health(chip.index())));
            }
            // These calls may have waited behind the reset.
            if (isResetting.test(chip.index())) {
                return Optional.empty();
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

    /** A critical chip may fail to list its codes, and must still be reported as unhealthy. */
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

    /**
     * Reads the ledger before and after listing, so that a vNPU created or destroyed meanwhile is not seen as foreign.
     */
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

    /** Saves afterwards, so that a slow disk does not delay the report of a fault. */
    private void notifyIfChanged() {
        announceChanges();
        historyFiles.forEach((chip, file) -> file.save(requireNonNull(healthByChip.get(chip))::history));
    }

    private synchronized void announceChanges() {
        List<?> state = Stream.concat(chips().stream(), vnpus().stream()).toList();
        if (!state.equals(lastNotified)) {
            chips().stream()
                    .filter(chip ->
                            !lastNotified.contains(chip) && (problemOf(chip).isPresent() || !lastNotified.isEmpty()))
                    .forEach(chip -> LOG.warn(
                            "chip {}: {}", chip.index(), problemOf(chip).orElse("healthy again")));
            lastNotified = state;
            onChange.run();
        }
    }

    private static Optional<String> problemOf(Chip chip) {
        return Optional.ofNullable(chip.fault()).or(() -> Optional.ofNullable(chip.brokenLink()));
    }
}
