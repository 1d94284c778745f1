package io.ascenddra.plugin.shares;

import io.ascenddra.api.device.Capacity;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.plugin.ledger.Grant;
import io.ascenddra.plugin.ledger.Loan;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The file from which the shim reads a share's limits. {@code docs/concepts/shim.md} has the format. */
final class QuotaFile {
    private QuotaFile() {}

    static String of(Grant.Share share, int nodeNumber, Settings.Shares settings, @Nullable Loan loan) {
        // Processes beyond the guaranteed ones are left to the owners.
        int maxProcesses = loan == null ? settings.maxProcesses() : share.size().processes();
        List<String> lines = new ArrayList<>(List.of(
                "version=1",
                "chip=" + nodeNumber,
                "slot=" + share.slot(),
                "memory=" + share.size().memory().count(),
                "cores=" + share.size().cores(),
                "policy=" + share.policy(),
                "processReserve=" + settings.processReserve().count(),
                "maxProcesses=" + maxProcesses));
        if (share.size().processes() > Capacity.PROCESSES_PER_TENANT) {
            lines.add("processes=" + share.size().processes());
        }
        if (share.latencySensitive()) {
            lines.add("latencySensitive=1");
        }
        if (loan != null) {
            lines.add("loan=" + loan.id());
        }
        return String.join("\n", lines) + "\nend\n";
    }

    static Optional<Integer> slotIn(String content) {
        return content.lines()
                .filter(line -> line.matches("slot=1?\\d"))
                .map(line -> Integer.valueOf(line.substring("slot=".length())))
                .findFirst();
    }

    static boolean namesAnotherChip(String content, int nodeNumber) {
        return content.lines().anyMatch(line -> line.startsWith("chip=") && !line.equals("chip=" + nodeNumber));
    }
}
