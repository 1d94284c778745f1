package io.ascenddra.plugin.lending;

import com.google.common.util.concurrent.Uninterruptibles;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.node.Chip;
import io.ascenddra.api.node.NodeReport;
import io.ascenddra.api.node.SpareOffer;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.daemon.ControlLoop;
import io.ascenddra.daemon.Deadline;
import io.ascenddra.plugin.hardware.Hardware;
import io.ascenddra.plugin.ledger.Entry;
import io.ascenddra.plugin.ledger.Ledger;
import io.ascenddra.plugin.ledger.Loan;
import io.ascenddra.plugin.prepare.Preparer;
import io.ascenddra.plugin.shares.ShareProcesses;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Lending, as the rest of the plugin uses it: the offers, and the steps before a prepare and an unprepare. */
public final class Lender {
    private static final Duration SAMPLE_PERIOD = Duration.ofSeconds(1);
    private static final Duration RETRY = Duration.ofMillis(25);
    /** How long after the grace period a prepare still waits for killed processes to go. */
    private static final Duration TEARDOWN = Duration.ofSeconds(5);

    private final Tenancy node;
    private final Preparer preparer;
    private final Settings.Spare settings;
    private final InstantSource clock;
    private final ShareProcesses processes;
    private final UseSampler sampler;
    private final Offers offers;
    private final Reclaimer reclaimer;
    private final RoomMaker roomMaker;
    private final List<Chip> sampled;
    private volatile List<Optional<Headroom>> rooms = List.of();

    public Lender(
            Hardware hardware,
            Ledger ledger,
            Preparer preparer,
            BorrowerEvictor evictor,
            ShareProcesses processes,
            Settings settings,
            InstantSource clock) {
        this.preparer = preparer;
        this.settings = settings.spare();
        this.clock = clock;
        this.processes = processes;
        node = new Tenancy(hardware, ledger, preparer.shims());
        sampler = new UseSampler(
                hardware.hdk().sensors(), processes, ledger, Duration.ofSeconds(this.settings.windowSeconds()), clock);
        offers = new Offers(sampler, node::ownersOf, settings, clock);
        Terminator terminator = new Terminator(processes, this.settings, clock);
        Recalls recalls = new Recalls(ledger, Path.of(settings.stateDir()), terminator, clock);
        reclaimer = new Reclaimer(ledger, preparer, recalls, sampler, evictor, this.settings, clock);
        roomMaker = new RoomMaker(node, sampler, reclaimer, this.settings, clock);
        sampled = hardware.chips().stream()
                .filter(chip -> this.settings.enabled()
                        && hardware.catalog().model(chip.model()).shares()
                        && chip.cannotShare() == null)
                .toList();
    }

    /** {@code onChange} has the node reported again. With lending off, only loans from before have anything to do. */
    public void start(Function<String, ControlLoop> newLoop, Runnable onChange) {
        if (settings.enabled() || !node.ledger().borrowers().isEmpty()) {
            reclaimer.start(newLoop);
        }
        if (!sampled.isEmpty()) {
            newLoop.apply("spare").start(SAMPLE_PERIOD, () -> {
                if (sample()) {
                    onChange.run();
                }
            });
        }
    }

    /** True if a chip has more or less room than at the last call. */
    public boolean sample() {
        List<Optional<Headroom>> before = rooms;
        rooms = sampled.stream()
                .map(chip -> sampler.sample(node.ownersOf(chip)))
                .toList();
        return !rooms.equals(before);
    }

    public NodeReport addOffersTo(NodeReport report) {
        return settings.enabled() ? report.withSpare(offers.next(report)) : report;
    }

    /** As last reported. */
    public List<SpareOffer> offers() {
        return offers.last();
    }

    /** Starts the grace period of the borrowers that must go, so that a pod with several claims waits for it only once. */
    public void announce(Entry wanted) throws IOException {
        if (wanted.loan() == null && preparer.find(wanted.uid()).isEmpty() && roomMaker.meetsBorrowers(wanted)) {
            preparer.locked(() -> {
                preparer.refuseIfOverbooked(wanted, false);
                return roomMaker.clearFor(wanted);
            });
        }
    }

    /** Runs the prepare once the claim has room. No other claim is prepared between that check and the prepare. */
    public Entry prepare(Entry wanted, Deadline.Work<Entry, IOException> prepare) throws IOException {
        if (wanted.loan() != null) {
            return prepareBorrower(wanted, prepare);
        }
        Optional<Entry> prepared =
                preparer.locked(() -> roomMaker.meetsBorrowers(wanted) ? Optional.empty() : Optional.of(prepare.run()));
        return prepared.isPresent() ? prepared.get() : prepareAfterRecalls(wanted, prepare);
    }

    /** It waits without the preparer's lock, so other claims go on. */
    private Entry prepareAfterRecalls(Entry wanted, Deadline.Work<Entry, IOException> prepare) throws IOException {
        Instant end = clock.instant().plus(TEARDOWN).plusSeconds(settings.graceSeconds());
        while (true) {
            boolean late =
                    clock.instant().isAfter(end) || Deadline.shorten(RETRY).isNegative();
            Optional<Entry> prepared =
                    preparer.locked(() -> roomMaker.clearFor(wanted) && (late || roomMaker.isFreed(wanted))
                            ? Optional.of(prepare.run())
                            : Optional.empty());
            if (prepared.isPresent()) {
                return prepared.get();
            }
            if (late) {
                throw new RefusedException(
                        "a borrower of its chips was recalled, but has not ended yet; the kubelet will retry");
            }
            Uninterruptibles.sleepUninterruptibly(RETRY);
        }
    }

    /** One that does not fit is evicted, because its claim would keep it on this chip however long that stays full. */
    private Entry prepareBorrower(Entry wanted, Deadline.Work<Entry, IOException> prepare) throws IOException {
        if (!settings.enabled()) {
            throw new RefusedException("lending is off; delete the pod, or set settings.spare.enabled in the chart");
        }
        Optional<Entry> prepared =
                preparer.locked(() -> admits(wanted) ? Optional.of(prepare.run()) : Optional.empty());
        reclaimer.wake();
        return prepared.orElseThrow(() -> {
            reclaimer.evict(
                    wanted, Loan.Recall.of(clock.instant(), Loan.Cause.OTHER).asEnded());
            return new RefusedException("its chip no longer has that much to lend, so the pod is evicted");
        });
    }

    private boolean admits(Entry borrower) {
        return roomMaker.admits(borrower)
                && node.chipsAffectedBy(borrower).stream()
                        .allMatch(chip -> preparer.whySiblingBlocksShares(chip).isEmpty());
    }

    /** The borrowers of these chips that have not been recalled. It waits for a prepare that is under way. */
    public List<Entry> borrowersOf(List<Integer> chips) {
        return preparer.entriesInUse().stream()
                .filter(entry -> entry.recall().isEmpty() && chips.stream().anyMatch(entry::borrowedFrom))
                .toList();
    }

    /** Even one that has ended. */
    public boolean hasRecalledBorrower(List<Integer> chips) {
        return node.ledger().borrowers().stream()
                .anyMatch(entry -> entry.recall().isPresent() && chips.stream().anyMatch(entry::borrowedFrom));
    }

    public boolean isProcessOf(List<Entry> borrowers, long pid) {
        return borrowers.stream()
                .anyMatch(borrower -> processes
                        .claimsOf(pid)
                        .filter(uids -> uids.contains(borrower.uid()))
                        .isPresent());
    }

    public void recallForReset(Entry borrower) throws IOException {
        reclaimer.recall(borrower, Loan.Recall.of(clock.instant(), Loan.Cause.RESET));
    }

    /**
     * The kubelet reports a pod as Failed only after its unprepare. So a recalled borrower has its DisruptionTarget by then,
     * even if it ended while the plugin or the API server was down.
     */
    public void beforeUnprepare(String uid) throws IOException {
        Entry entry =
                node.ledger().find(uid).filter(found -> found.loan() != null).orElse(null);
        if (entry != null) {
            reclaimer.evictIfRecalled(entry);
        }
    }
}
