package io.ascenddra.plugin.shares;

import io.ascenddra.api.settings.Settings;
import io.ascenddra.plugin.ledger.Grant;

/** What the shim reads to learn a share's limits. {@code docs/shim.md} has the format. */
final class QuotaFile {
    private QuotaFile() {}

    static String of(Grant.Share share, Settings.Shares settings) {
        return String.join(
                "\n",
                "version=1",
                "chip=" + share.chip(),
                "slot=" + share.slot(),
                "memory=" + share.quota().memory().count(),
                "cores=" + share.quota().cores(),
                "policy=" + share.policy(),
                "processReserve=" + settings.processReserve().count(),
                "maxProcesses=" + settings.maxProcesses(),
                "end\n");
    }
}
