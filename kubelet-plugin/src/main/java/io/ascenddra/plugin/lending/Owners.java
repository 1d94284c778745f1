package io.ascenddra.plugin.lending;

import io.ascenddra.api.catalog.Catalog;
import io.ascenddra.api.catalog.Model;
import io.ascenddra.api.node.Chip;
import io.ascenddra.api.node.SpareOffer;
import io.ascenddra.plugin.ledger.Entry;
import io.ascenddra.plugin.ledger.Grant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The claims that have bought a chip or a part of it.
 *
 * @param shares the entries that have shares of it
 * @param whyNoLoans why the chip can have no borrower, whatever its owners use. Tenants read it, so it names no claim
 */
record Owners(Chip chip, List<Entry> shares, @Nullable String whyNoLoans) {
    /** {@code knowsLoans} tells whether an entry's shim waits for memory that is lent. */
    static Owners of(Chip chip, List<Entry> entries, List<Chip> chips, Catalog catalog, Predicate<Entry> knowsLoans) {
        List<Entry> owners =
                entries.stream().filter(entry -> entry.loan() == null).toList();
        List<Entry> shares = owners.stream()
                .filter(entry -> !entry.sharesOn(chip.index()).isEmpty())
                .toList();
        List<Integer> card = splitTogether(chip, chips, catalog);
        Optional<String> why = owners.stream()
                .flatMap(entry -> entry.grants().stream())
                .flatMap(grant -> Stream.ofNullable(excludes(grant, chip, card)))
                .findFirst();
        boolean old = !shares.stream().allMatch(knowsLoans);
        return new Owners(
                chip, shares, why.orElse(old ? "a share from before the upgrade cannot wait for memory" : null));
    }

    /** The chip, and any that a vNPU on it would make unusable too. */
    static List<Integer> splitTogether(Chip chip, List<Chip> chips, Catalog catalog) {
        return Stream.concat(Stream.of(chip), chip.tiedBy(Model.Trait.CARD_SPLITS_AS_ONE, chips, catalog).stream())
                .map(Chip::index)
                .toList();
    }

    private static @Nullable String excludes(Grant grant, Chip chip, List<Integer> card) {
        if (grant instanceof Grant.Partition && card.contains(grant.chip())) {
            return SpareOffer.IS_SPLIT;
        }
        if (grant.chip() != chip.index()) {
            return null;
        }
        if (grant instanceof Grant.Share share && share.lending() == Grant.Lending.REFUSES) {
            return "a share on the chip has lend: false";
        }
        return grant instanceof Grant.Card ? SpareOffer.IS_CARD : null;
    }

    /** What they leave to borrowers. An owner for which {@code bytesOf} has no figure counts with all that it bought. */
    Headroom leave(Function<Entry, OptionalLong> bytesOf, long usedByOthers) {
        if (whyNoLoans != null) {
            return Headroom.NONE;
        }
        Headroom room = Headroom.allOf(chip).less(List.of(), usedByOthers);
        for (Entry owner : shares) {
            List<Grant.Share> own = owner.sharesOn(chip.index());
            room = room.less(own, bytesOf.apply(owner).orElseGet(() -> Headroom.quotaOf(own)));
        }
        return room;
    }
}
