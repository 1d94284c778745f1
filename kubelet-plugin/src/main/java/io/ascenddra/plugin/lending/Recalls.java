package io.ascenddra.plugin.lending;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.ascenddra.plugin.ledger.Entry;
import io.ascenddra.plugin.ledger.Grant;
import io.ascenddra.plugin.ledger.Ledger;
import io.ascenddra.plugin.ledger.Loan;
import io.ascenddra.plugin.shares.RecallMarks;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Follows each recall from the shim's mark or the ledger to the end of the borrower's processes. It writes nothing and
 * waits for nothing, so a full disk, a slow prepare or a silent API server cannot keep an owner waiting.
 */
final class Recalls {
    private static final Logger LOG = LoggerFactory.getLogger(Recalls.class);

    private final Ledger ledger;
    private final Path stateDir;
    private final Terminator terminator;
    private final InstantSource clock;
    private final Map<Long, Loan.Recall> byLoan = new ConcurrentHashMap<>();
    private final Map<Integer, RecallMarks> marksByChip = new HashMap<>();
    private Set<Long> watchedLoans = Set.of();

    Recalls(Ledger ledger, Path stateDir, Terminator terminator, InstantSource clock) {
        this.ledger = ledger;
        this.stateDir = stateDir;
        this.terminator = terminator;
        this.clock = clock;
    }

    /** It can be ahead of the ledger. */
    Optional<Loan.Recall> of(Entry entry) {
        return Optional.ofNullable(entry.loan())
                .map(loan -> byLoan.get(loan.id()))
                .or(entry::recall);
    }

    /** True if a loan was recalled or has ended since the last call. */
    synchronized boolean poll() throws IOException {
        Map<Long, Loan.Recall> before = Map.copyOf(byLoan);
        List<Entry> borrowers = ledger.borrowers();
        byLoan.keySet().retainAll(idsOf(borrowers));
        Map<Long, Duration> marks = readMarks(borrowers.stream()
                .filter(entry -> entry.prepareCount() > 0 && of(entry).isEmpty())
                .toList());
        for (Entry entry : borrowers) {
            long id = requireNonNull(entry.loan()).id();
            of(entry)
                    .or(() -> Optional.ofNullable(marks.get(id))
                            .map(age -> Loan.Recall.of(clock.instant().minus(age), Loan.Cause.MEMORY)))
                    .ifPresent(recall -> byLoan.put(id, advance(entry, recall)));
        }
        terminator.retainOnly(borrowers.stream()
                .filter(entry -> of(entry).filter(recall -> !recall.ended()).isPresent())
                .map(Entry::uid)
                .collect(toSet()));
        return !byLoan.equals(before);
    }

    /** Until the ledger has the recall, the CDI spec exists, and the kubelet can start the container again. */
    private Loan.Recall advance(Entry entry, Loan.Recall recall) {
        return !recall.ended()
                        && terminator.advance(entry.uid(), recall)
                        && entry.recall().isPresent()
                ? recall.asEnded()
                : recall;
    }

    /** The files are opened again whenever the loans change, because a chip gets new ones after its last share has ended. */
    private Map<Long, Duration> readMarks(List<Entry> running) throws IOException {
        if (!watchedLoans.equals(idsOf(running))) {
            for (RecallMarks marks : marksByChip.values()) {
                marks.close();
            }
            marksByChip.clear();
            watchedLoans = idsOf(running);
        }
        Map<Long, Duration> ages = new HashMap<>();
        for (int chip : running.stream()
                .flatMap(entry -> entry.grants().stream())
                .map(Grant::chip)
                .collect(toSet())) {
            try {
                if (!marksByChip.containsKey(chip)) {
                    marksByChip.put(chip, RecallMarks.open(stateDir, chip));
                }
                ages.putAll(marksByChip.get(chip).read());
            } catch (IOException e) {
                LOG.debug("cannot read the slot files of chip {}; its last share may be in an unprepare", chip, e);
            }
        }
        return ages;
    }

    private static Set<Long> idsOf(List<Entry> entries) {
        return entries.stream()
                .flatMap(entry -> Stream.ofNullable(entry.loan()))
                .map(Loan::id)
                .collect(toSet());
    }
}
