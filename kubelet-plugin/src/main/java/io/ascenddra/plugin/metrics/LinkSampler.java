package io.ascenddra.plugin.metrics;

import io.ascenddra.api.node.Chip;
import io.ascenddra.daemon.ControlLoop;
import io.ascenddra.hdk.Hdk;
import io.ascenddra.hdk.HdkException;
import io.ascenddra.hdk.Links;
import io.ascenddra.hdk.Sensors;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Caches the readings of the chips' links and ECC counts, so that scrapes never wait for the HDK. They expire if it hangs. */
final class LinkSampler {
    private static final Logger LOG = LoggerFactory.getLogger(LinkSampler.class);
    private static final Duration COUNTERS_PERIOD = Duration.ofSeconds(15);
    private static final Duration BANDWIDTH_PERIOD = Duration.ofSeconds(30);
    private static final Duration MAX_AGE = Duration.ofSeconds(90);

    private final Hdk hdk;
    private final Supplier<List<Chip>> chips;
    private final InstantSource clock;
    private final Map<Integer, Sample<Readings>> readings = new ConcurrentHashMap<>();
    private volatile Sample<List<Links.Bandwidth>> bandwidth = new Sample<>(Instant.EPOCH, List.of());
    private boolean bandwidthFails;

    record Readings(
            List<Links.Status> states,
            Optional<Links.HccsCounters> hccs,
            Optional<Links.RoceCounters> roce,
            Optional<Sensors.Ecc> ecc) {
        static final Readings NONE = new Readings(List.of(), Optional.empty(), Optional.empty(), Optional.empty());
    }

    private record Sample<T>(Instant at, T value) {}

    LinkSampler(Hdk hdk, Supplier<List<Chip>> chips, InstantSource clock) {
        this.hdk = hdk;
        this.chips = chips;
        this.clock = clock;
    }

    /** The bandwidth has its own loop, because a sample blocks its caller for seconds. */
    void start(Function<String, ControlLoop> newLoop) {
        ControlLoop counters = newLoop.apply("link-counters");
        counters.start(COUNTERS_PERIOD, () -> sampleCounters(counters::reportProgress));
        newLoop.apply("bandwidth").start(BANDWIDTH_PERIOD, this::sampleBandwidth);
    }

    void sampleCounters(Runnable onProgress) {
        Links links = hdk.links();
        for (Chip chip : chips.get()) {
            int index = chip.index();
            Readings found = new Readings(
                    tryRead(() -> links.status(index), List.of()),
                    tryRead(() -> links.hccsCounters(index), Optional.empty()),
                    tryRead(() -> links.roceCounters(index), Optional.empty()),
                    hdk.sensors().readEcc(index));
            readings.put(index, new Sample<>(clock.instant(), found));
            onProgress.run();
        }
    }

    /** A failure is not thrown, since the loop would then start the sampling process again within milliseconds. */
    void sampleBandwidth() {
        List<Links.Bandwidth> found = List.of();
        try {
            found = hdk.links().sampleBandwidth();
            bandwidthFails = false;
        } catch (HdkException e) {
            if (!bandwidthFails) {
                LOG.warn("{}", e.getMessage());
            }
            bandwidthFails = true;
        }
        bandwidth = new Sample<>(clock.instant(), found);
    }

    Readings of(Chip chip) {
        return Optional.ofNullable(readings.get(chip.index()))
                .flatMap(this::fresh)
                .orElse(Readings.NONE);
    }

    List<Links.Bandwidth> bandwidthOf(Chip chip) {
        return fresh(bandwidth).stream()
                .flatMap(List::stream)
                .filter(link -> link.chip() == chip.index())
                .toList();
    }

    private <T> Optional<T> fresh(Sample<T> sample) {
        return clock.instant().isBefore(sample.at.plus(MAX_AGE)) ? Optional.of(sample.value) : Optional.empty();
    }

    private static <T> T tryRead(Supplier<T> call, T otherwise) {
        try {
            return call.get();
        } catch (HdkException e) {
            return otherwise;
        }
    }
}
