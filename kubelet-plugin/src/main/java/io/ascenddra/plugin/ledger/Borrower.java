package io.ascenddra.plugin.ledger;

import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNullElse;

import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** What one claim has borrowed on one chip. */
public record Borrower(Entry entry, Loan loan, List<Grant.Share> shares) {
    private static final Comparator<Borrower> RECALL_ORDER = comparingInt(
                    (Borrower borrower) -> borrower.loan.priority())
            .thenComparing(
                    borrower -> requireNonNullElse(borrower.entry.usage().since(), 0L), Comparator.reverseOrder())
            .thenComparing(borrower -> borrower.entry.uid());

    /** Those that have not ended, in the order in which they are recalled: the lowest priority first, then the youngest. */
    public static List<Borrower> on(int chip, List<Entry> entries) {
        return entries.stream()
                .flatMap(entry ->
                        Stream.ofNullable(entry.loan()).map(loan -> new Borrower(entry, loan, entry.sharesOn(chip))))
                .filter(borrower -> !borrower.shares.isEmpty())
                .sorted(RECALL_ORDER)
                .toList();
    }

    public boolean isRecalled() {
        return loan.recall() != null;
    }
}
