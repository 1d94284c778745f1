package io.ascenddra.plugin.prepare;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import io.ascenddra.api.RefusedException;
import io.ascenddra.api.catalog.Model;
import io.ascenddra.api.node.Chip;
import io.ascenddra.hdk.HdkException;
import io.ascenddra.plugin.hardware.Hardware;
import io.ascenddra.plugin.host.ChipHolders;
import io.ascenddra.plugin.ledger.Entry;
import io.ascenddra.plugin.ledger.Grant;
import io.ascenddra.plugin.ledger.Ledger;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a chip's share flag on exactly while a grant in the ledger needs it. Also sets the multi-die policy when a
 * claim uses a single die of an A3 card.
 */
record ChipFlags(Hardware hardware, Ledger ledger, HardwareRefusals refusals) {
    private static final Logger LOG = LoggerFactory.getLogger(ChipFlags.class);

    /** The entry must already be in the ledger. */
    void ensure(Entry entry) {
        for (Grant grant : entry.grants()) {
            if (grant instanceof Grant.AdminAccess) {
                continue;
            }
            Chip chip = hardware.chip(grant.chip());
            if (!siblings(chip).isEmpty() && !takesWholeCard(entry, chip)) {
                allowSeparateDies(grant);
            }
            // Another tenant's die causes no lasting refusal: whySiblingBlocksShares covers the time of its use.
            if (isHeld(siblings(chip)) && hasPreparedClaim(siblings(chip))) {
                ensureShareFlag(chip);
            } else {
                refusals.watch(grant, () -> ensureShareFlag(chip));
            }
        }
    }

    /** A refusal does not count against a card, which can still be used together with its sibling. */
    private void allowSeparateDies(Grant grant) {
        if (!(grant instanceof Grant.Card)) {
            refusals.watch(grant, hardware.hdk()::allowSeparateDies);
            return;
        }
        try {
            hardware.hdk().allowSeparateDies();
        } catch (HdkException e) {
            throw new RefusedException(
                    "the driver does not let a container have one die of a card (%s); if that lasts, request whole pairs"
                            .formatted(e.getMessage()));
        }
    }

    private void ensureShareFlag(Chip chip) {
        boolean wanted = isNeeded(chip, ledger.entries());
        // The driver sets one die after the other, and a refusal can leave them different.
        if (withSiblings(chip).stream().allMatch(die -> hardware.hdk().shareFlag(die) == wanted)) {
            return;
        }
        try {
            setShareFlag(chip.index(), wanted);
        } catch (RefusedException e) {
            // A prepared claim's container keeps the flag on for as long as it runs, and that does no harm. It may have
            // the other die, admin access, or this very claim.
            if (wanted || !hasPreparedClaim(withSiblings(chip))) {
                throw e;
            }
        }
    }

    private boolean hasPreparedClaim(List<Integer> chips) {
        return ledger.entries().stream()
                .filter(entry -> entry.prepareCount() > 0)
                .flatMap(entry -> entry.grants().stream())
                .anyMatch(grant -> chips.contains(grant.chip()));
    }

    /** The flag belongs to the card, and cannot be set while a container has the other die. */
    Optional<String> whySiblingBlocksShares(Chip chip) {
        return isHeld(siblings(chip)) && !isHeld(List.of(chip.index())) && !isNeeded(chip, ledger.entries())
                ? Optional.of("the card's other die is in use, and not shared")
                : Optional.empty();
    }

    private boolean isHeld(List<Integer> chips) {
        return !chips.isEmpty()
                && ledger.entries().stream()
                        .flatMap(entry -> entry.grants().stream())
                        .anyMatch(grant -> !(grant instanceof Grant.AdminAccess) && chips.contains(grant.chip()));
    }

    /** Only logs a failure: a flag that stays on is harmless, and the chip's next prepare corrects it. */
    void release(Entry entry) {
        List<Entry> others = ledger.entriesExcept(entry);
        for (Grant grant : entry.grants()) {
            try {
                if (grant.needsShareFlag() && !isNeeded(hardware.chip(grant.chip()), others)) {
                    setShareFlag(grant.chip(), false);
                }
            } catch (HdkException | RefusedException e) {
                LOG.warn(
                        "cannot clear the share flag of chip {}; its next prepare will: {}",
                        grant.chip(),
                        e.getMessage());
            }
        }
    }

    /** The driver refuses while it has a record of a container on the card. Reading its records drops the stale ones. */
    private void setShareFlag(int chip, boolean on) {
        if (trySetShareFlag(chip, on)) {
            return;
        }
        List<String> holders = refreshHolders(hardware.chip(chip));
        if (!trySetShareFlag(chip, on)) {
            throw new RefusedException(
                    "the share flag of chip %d cannot change while a container%s holds the chip; wait for it to end, or stop it"
                            .formatted(
                                    chip, holders.isEmpty() ? "" : " (host pid " + String.join(", ", holders) + ")"));
        }
    }

    private boolean trySetShareFlag(int chip, boolean on) {
        try {
            hardware.hdk().setShareFlag(chip, on);
            return true;
        } catch (HdkException e) {
            if (e.code() != HdkException.BUSY) {
                throw e;
            }
            return false;
        }
    }

    private List<String> refreshHolders(Chip chip) {
        try {
            return new ChipHolders(hardware.driver().host()).refresh(withSiblings(chip));
        } catch (UncheckedIOException e) {
            LOG.warn("cannot read which containers hold chip {}: {}", chip.index(), e.getMessage());
            return List.of();
        }
    }

    private List<Integer> withSiblings(Chip chip) {
        return Stream.concat(Stream.of(chip.index()), siblings(chip).stream()).toList();
    }

    private boolean isNeeded(Chip chip, List<Entry> entries) {
        List<Integer> sameFlag = withSiblings(chip);
        return entries.stream()
                .flatMap(entry -> entry.grants().stream())
                .anyMatch(grant -> grant.needsShareFlag() && sameFlag.contains(grant.chip()));
    }

    /** Both dies must belong to one request, because different requests can go to different containers. */
    private boolean takesWholeCard(Entry entry, Chip chip) {
        return entry.items().stream()
                .collect(groupingBy(
                        Entry.Item::request,
                        Collectors.mapping(item -> item.grant().chip(), toSet())))
                .values()
                .stream()
                .anyMatch(chips -> chips.contains(chip.index()) && chips.containsAll(siblings(chip)));
    }

    private List<Integer> siblings(Chip chip) {
        return chip.tiedBy(Model.Trait.PAIRED_DIES, hardware.chips(), hardware.catalog()).stream()
                .map(Chip::index)
                .toList();
    }
}
