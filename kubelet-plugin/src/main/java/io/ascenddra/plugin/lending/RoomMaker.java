package io.ascenddra.plugin.lending;

import static java.util.Objects.requireNonNullElse;

import io.ascenddra.api.node.Chip;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.plugin.ledger.Borrower;
import io.ascenddra.plugin.ledger.Entry;
import io.ascenddra.plugin.ledger.Grant;
import io.ascenddra.plugin.ledger.Loan;
import java.io.IOException;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** Decides whether a claim can be prepared beside a node's borrowers. The caller holds the preparer's lock. */
record RoomMaker(Tenancy node, UseSampler sampler, Reclaimer reclaimer, Settings.Spare settings, InstantSource clock) {
    /** Whether a new borrower fits beside the owners' recent peaks. The margin is left to absorb an offer that was a moment old. */
    boolean admits(Entry borrower) {
        List<Entry> entries = node.ledger().entriesWith(borrower);
        return node.chipsAffectedBy(borrower).stream()
                .allMatch(chip -> sampler.sample(node.ownersOf(chip, entries))
                        .orElse(Headroom.NONE)
                        .holds(Borrower.on(chip.index(), entries)));
    }

    /** Whether a chip that the claim affects has a borrower at all, even one that has ended. */
    boolean meetsBorrowers(Entry owner) {
        List<Entry> borrowers = node.ledger().borrowers();
        return !borrowers.isEmpty()
                && node.chipsAffectedBy(owner).stream()
                        .anyMatch(chip -> borrowers.stream().anyMatch(borrower -> borrower.borrowedFrom(chip.index())));
    }

    /** Recalls the borrowers that must go for a card, a vNPU or a share. True once they have ended. */
    boolean clearFor(Entry owner) throws IOException {
        List<Entry> entries = node.ledger().entriesWith(owner);
        boolean clear = true;
        for (Chip chip : node.chipsAffectedBy(owner)) {
            List<Borrower> borrowers = Borrower.on(chip.index(), entries);
            Headroom room = borrowers.isEmpty() ? Headroom.NONE : roomBeside(node.ownersOf(chip, entries));
            for (Borrower victim : room.victimsAmong(borrowers)) {
                reclaimer.recall(victim.entry(), Loan.Recall.of(clock.instant(), causeOf(owner, chip)));
            }
            clear &= room.holds(borrowers);
        }
        return clear;
    }

    /** Only an owner in its first window counts in full. The others count with what they use now, and recall more when they grow. */
    private Headroom roomBeside(Owners owners) {
        Optional<MemoryUse> use =
                owners.whyNoLoans() == null ? sampler.read(owners.chip().index()) : Optional.empty();
        long settledBefore =
                clock.instant().minusSeconds(settings.windowSeconds()).toEpochMilli();
        return owners.leave(
                owner -> use.isPresent()
                                && requireNonNullElse(owner.usage().since(), 0L) < settledBefore
                                && owner.prepareCount() > 0
                        ? OptionalLong.of(use.get().bytesOf(owner))
                        : OptionalLong.empty(),
                use.map(MemoryUse::others).orElse(0L));
    }

    /** Whether the driver has let go of the processes that have ended on the claim's chips. Without lending the plugin has no hostPID to tell. */
    boolean isFreed(Entry owner) {
        return !settings.enabled()
                || node.chipsAffectedBy(owner).stream().noneMatch(chip -> sampler.listsEndedProcess(chip.index()));
    }

    private static Loan.Cause causeOf(Entry owner, Chip chip) {
        if (!owner.sharesOn(chip.index()).isEmpty()) {
            return Loan.Cause.SHARE;
        }
        return owner.grants(Grant.Card.class).stream().anyMatch(card -> card.chip() == chip.index())
                ? Loan.Cause.CARD
                : Loan.Cause.VNPU;
    }
}
