package io.ascenddra.api.settings;

import io.ascenddra.api.Bytes;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.catalog.Catalog;
import io.ascenddra.api.catalog.Splitting;
import io.ascenddra.api.catalog.Template;
import io.ascenddra.api.claim.ShareSize;
import io.ascenddra.api.device.Capacity;
import io.ascenddra.api.input.Checks;
import io.ascenddra.api.input.Spelling;
import io.ascenddra.api.node.Chip;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Chips that are always split the same way: into the listed templates, or into equal shares.
 *
 * @param nodes empty for every node
 * @param chips physical ids; empty for every chip
 */
public record FixedChips(
        List<String> nodes,
        List<Integer> chips,
        List<String> templates,
        @Nullable Integer shares) {
    public FixedChips {
        if (templates.isEmpty() == (shares == null)) {
            throw new RefusedException("give either templates or shares");
        }
        if (shares != null) {
            Checks.between("shares", shares, 1, Capacity.TENANTS_PER_CHIP);
        }
        chips.forEach(chip -> Checks.between("a chip", chip, 0, 1023));
    }

    boolean covers(String node, int chip) {
        return (nodes.isEmpty() || nodes.contains(node)) && (chips.isEmpty() || chips.contains(chip));
    }

    /** What each of the equal shares of this chip gets; empty if the chip is fixed to templates. */
    public Optional<ShareSize> quotaOn(Chip chip) {
        return quotaOf(chip.memory());
    }

    public Optional<ShareSize> quotaOf(Bytes memory) {
        return Optional.ofNullable(shares)
                .map(count -> new ShareSize(100 / count, new Bytes(memory.count() / count).roundedDownTo(Bytes.MIB)));
    }

    static void check(List<FixedChips> entries, Catalog catalog) {
        for (int i = 0; i < entries.size(); i++) {
            FixedChips entry = entries.get(i);
            try {
                entry.checkTemplates(catalog);
                entries.subList(0, i).forEach(entry::checkApartFrom);
            } catch (RefusedException e) {
                throw e.in("fixedChips[" + i + "]");
            }
        }
    }

    private void checkTemplates(Catalog catalog) {
        List<Splitting> splittings = catalog.splittings();
        List<String> known = splittings.stream()
                .flatMap(splitting -> splitting.templates().stream())
                .map(Template::name)
                .toList();
        for (String name : templates) {
            if (!known.contains(name)) {
                throw new RefusedException("no model that may be split has a template '%s'%s"
                        .formatted(name, known.isEmpty() ? "" : "; the nearest is " + Spelling.nearest(name, known)));
            }
        }
        if (!templates.isEmpty() && splittings.stream().noneMatch(splitting -> splitting.fitsByName(templates))) {
            throw new RefusedException(
                    "the templates %s fit on no chip together; list fewer or smaller ones of one model"
                            .formatted(templates));
        }
    }

    private void checkApartFrom(FixedChips earlier) {
        if (overlap(nodes, earlier.nodes) && overlap(chips, earlier.chips)) {
            throw new RefusedException("covers a chip that an earlier entry fixes; narrow its nodes or chips");
        }
    }

    private static boolean overlap(List<?> one, List<?> other) {
        return one.isEmpty() || other.isEmpty() || !Collections.disjoint(one, other);
    }
}
