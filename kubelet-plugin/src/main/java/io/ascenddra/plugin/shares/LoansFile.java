package io.ascenddra.plugin.shares;

import io.ascenddra.api.Bytes;
import io.ascenddra.plugin.ledger.Borrower;
import java.util.ArrayList;
import java.util.List;

/** The file from which the shims of a chip learn its loans. {@code docs/concepts/shim.md} has the format. */
final class LoansFile {
    static final String NAME = "loans";

    private LoansFile() {}

    static String of(Bytes chipMemory, int graceSeconds, List<Borrower> borrowers) {
        List<String> lines =
                new ArrayList<>(List.of("version=1", "memory=" + chipMemory.count(), "graceSeconds=" + graceSeconds));
        borrowers.forEach(borrower -> borrower.shares().stream()
                .filter(share -> share.slot() != null)
                .forEach(share -> lines.add("loan=%s %s %s %s"
                        .formatted(
                                share.slot(),
                                borrower.loan().id(),
                                share.size().memory().count(),
                                borrower.isRecalled() ? 1 : 0))));
        return String.join("\n", lines) + "\nend\n";
    }
}
