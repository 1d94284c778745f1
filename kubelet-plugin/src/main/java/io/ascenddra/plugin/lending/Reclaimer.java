package io.ascenddra.plugin.lending;

import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.daemon.ControlLoop;
import io.ascenddra.plugin.ledger.Entry;
import io.ascenddra.plugin.ledger.Ledger;
import io.ascenddra.plugin.ledger.Loan;
import io.ascenddra.plugin.prepare.Preparer;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.prometheus.metrics.core.metrics.Counter;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes loans back. Signals, the ledger and evictions each have a loop, so that none waits for the next. */
final class Reclaimer {
    private static final Logger LOG = LoggerFactory.getLogger(Reclaimer.class);
    private static final Duration POLL = Duration.ofMillis(50);
    /** A pod that joins a recalled claim cannot start, so the claim's pods are read again. */
    private static final Duration RECHECK = Duration.ofSeconds(5);
    /** With lending off only the controller can mark a pod as disrupted, and its rollout takes longer than the plugin's. */
    private static final Duration TIME_FOR_CONTROLLER = Duration.ofMinutes(2);

    private final Ledger ledger;
    private final Preparer preparer;
    private final Recalls recalls;
    private final UseSampler sampler;
    private final BorrowerEvictor evictor;
    private final Settings.Spare settings;
    private final InstantSource clock;
    private final Instant started;
    private final Interner<String> claimMonitors = Interners.newWeakInterner();
    private volatile List<ControlLoop> loops = List.of();

    Reclaimer(
            Ledger ledger,
            Preparer preparer,
            Recalls recalls,
            UseSampler sampler,
            BorrowerEvictor evictor,
            Settings.Spare settings,
            InstantSource clock) {
        this.ledger = ledger;
        this.preparer = preparer;
        this.recalls = recalls;
        this.sampler = sampler;
        this.evictor = evictor;
        this.settings = settings;
        this.clock = clock;
        started = clock.instant();
    }

    void start(Function<String, ControlLoop> newLoop) {
        ControlLoop signals = newLoop.apply("recalls");
        ControlLoop records = newLoop.apply("loans");
        ControlLoop evictions = newLoop.apply("evictions");
        loops = List.of(signals, records, evictions);
        signals.start(() -> {
            poll();
            return ledger.borrowers().isEmpty() ? RECHECK : POLL;
        });
        records.start(() -> {
            recordRecalls();
            return RECHECK;
        });
        evictions.start(RECHECK, this::evictRecalled);
        Counters.register();
    }

    void wake() {
        loops.forEach(ControlLoop::signal);
    }

    void poll() throws IOException {
        if (recalls.poll()) {
            wake();
        }
    }

    /** Copies into the ledger what the shims have recalled and what has ended. With lending off, it recalls the loans that the controller leaves. */
    void recordRecalls() throws IOException {
        boolean recallsAll = !settings.enabled() && clock.instant().isAfter(started.plus(TIME_FOR_CONTROLLER));
        for (Entry entry : ledger.borrowers()) {
            Loan.Recall recall =
                    recalls.of(entry).orElse(recallsAll ? Loan.Recall.of(clock.instant(), Loan.Cause.OTHER) : null);
            if (recall != null) {
                recall(entry, recall);
            }
        }
    }

    void recall(Entry entry, Loan.Recall recall) throws IOException {
        if (preparer.recall(entry, recall) && !recall.ended()) {
            LOG.info("{}: recalled, because {}", entry.holder(), recall.cause().explanation());
            Counters.RECALLS.labelValues(recall.cause().toString()).inc();
            if (recall.cause() == Loan.Cause.MEMORY) {
                sampler.noteRecallForMemory(entry);
            }
        }
        if (!ledger.contains(entry)) {
            wake();
        }
    }

    private void evictRecalled() {
        for (Entry entry : ledger.borrowers()) {
            try {
                recalls.of(entry).ifPresent(recall -> evict(entry, recall));
            } catch (KubernetesClientException e) {
                LOG.warn("cannot evict the pods of {}, will retry: {}", entry.holder(), e.getMessage());
            }
        }
    }

    /** With lending off, the plugin may not change pods. */
    void evict(Entry entry, Loan.Recall recall) {
        if (settings.enabled()) {
            // The loop and the unprepare can both get here, and each would send an Event.
            synchronized (claimMonitors.intern(entry.uid())) {
                evictor.evict(entry, recall);
            }
        }
    }

    /** Evicts the claim's pods now if it was recalled, however recently. */
    void evictIfRecalled(Entry entry) throws IOException {
        poll();
        Loan.Recall recall = recalls.of(entry).orElse(null);
        if (recall != null) {
            recall(entry, recall);
            evict(entry, recall.asEnded());
        }
    }

    /** Loaded after the first report, which keeps the metrics library out of the plugin's start. */
    private static final class Counters {
        static final Counter RECALLS = Counter.builder()
                .name("ascend_dra_spare_recalls_total")
                .help("Claims of spare capacity that were taken back.")
                .labelNames("cause")
                .register();

        static void register() {
            for (Loan.Cause cause : Loan.Cause.values()) {
                RECALLS.initLabelValues(cause.toString());
            }
        }
    }
}
