package io.ascenddra.plugin.prepare;

import static java.util.Objects.requireNonNull;

import io.ascenddra.api.node.Chip;
import io.ascenddra.plugin.cdi.ClaimSpecs;
import io.ascenddra.plugin.cdi.SpecDirectory;
import io.ascenddra.plugin.host.SelinuxLabels;
import io.ascenddra.plugin.ledger.Entry;
import io.ascenddra.plugin.ledger.Ledger;
import io.ascenddra.plugin.ledger.Loan;
import io.ascenddra.plugin.shares.ShareFiles;
import java.io.IOException;
import java.util.List;

/** Writes the state of loans to the shims' files and to the ledger. The caller holds the preparer's lock. */
record LoanWriter(
        List<Chip> chips,
        Ledger ledger,
        ChipFlags flags,
        ShareFiles shareFiles,
        SelinuxLabels labels,
        SpecDirectory specDirectory) {
    boolean recall(Entry borrower, Loan.Recall recall) throws IOException {
        Entry known = ledger.find(borrower.uid()).orElse(borrower.withLoan(null));
        Loan loan = known.loan();
        if (loan == null
                || loan.id() != requireNonNull(borrower.loan()).id()
                || loan.with(recall).equals(loan)
                || ledger.unrecovered().containsKey(known.uid())) {
            return false;
        }
        Entry recalled = known.withLoan(loan.with(recall));
        // The ledger comes last, so that a failure leaves the step to be repeated.
        withdraw(recalled);
        if (recalled.hasEnded()) {
            ledger.announceRelease(known);
            flags.release(known);
        }
        ledger.put(recalled);
        return true;
    }

    /** Without its CDI spec, the kubelet cannot start the borrower's containers again. */
    void withdraw(Entry recalled) throws IOException {
        specDirectory.delete(ClaimSpecs.fileName(recalled.uid()));
        list(recalled);
    }

    /** Like {@link #unlist}, it does nothing for a claim that is no borrower. */
    void list(Entry entry) throws IOException {
        if (entry.loan() != null) {
            write(entry, ledger.entriesWith(entry));
        }
    }

    void unlist(Entry entry) throws IOException {
        if (entry.loan() != null) {
            write(entry, ledger.entriesExcept(entry));
        }
    }

    private void write(Entry changed, List<Entry> entries) throws IOException {
        for (Chip chip : chips) {
            if (changed.borrowedFrom(chip.index())) {
                labels.forContainers(() -> shareFiles.listLoans(chip, entries));
            }
        }
    }
}
