package io.ascenddra.plugin.lending;

import io.ascenddra.api.node.Chip;
import io.ascenddra.plugin.hardware.Hardware;
import io.ascenddra.plugin.ledger.Entry;
import io.ascenddra.plugin.ledger.Grant;
import io.ascenddra.plugin.ledger.Ledger;
import io.ascenddra.plugin.shares.Shims;
import java.util.List;
import java.util.stream.Stream;

/** Who has which of the node's chips. */
record Tenancy(Hardware hardware, Ledger ledger, Shims shims) {
    Owners ownersOf(Chip chip) {
        return ownersOf(chip, ledger.entries());
    }

    Owners ownersOf(Chip chip, List<Entry> entries) {
        return Owners.of(chip, entries, hardware.chips(), hardware.catalog(), shims::knowsLoans);
    }

    /** Its own chips, and the other chip of a card that one of its vNPUs would split. */
    List<Chip> chipsAffectedBy(Entry entry) {
        return entry.grants().stream()
                .filter(grant -> !(grant instanceof Grant.AdminAccess))
                .flatMap(grant -> grant instanceof Grant.Partition
                        ? Owners.splitTogether(hardware.chip(grant.chip()), hardware.chips(), hardware.catalog())
                                .stream()
                        : Stream.of(grant.chip()))
                .distinct()
                .map(hardware::chip)
                .toList();
    }
}
