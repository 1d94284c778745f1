package io.ascenddra.api.settings;

import io.ascenddra.api.RefusedException;
import io.ascenddra.api.catalog.Catalog;
import io.ascenddra.api.catalog.Splitting;
import io.ascenddra.api.catalog.Template;
import io.ascenddra.api.input.Spelling;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Checks that each entry of {@code fixedChips} fits a model, and that no two entries cover the same chip. */
final class FixedChipsValidator {
    private final List<Splitting> splittings;
    private final Set<String> knownTemplates = new LinkedHashSet<>();

    /** The chip ids that earlier entries cover. */
    private final Map<String, BitSet> coveredByNode = new HashMap<>();

    private final BitSet coveredOnAllNodes = new BitSet();
    private final BitSet coveredOnAnyNode = new BitSet();

    FixedChipsValidator(Catalog catalog) {
        splittings = catalog.splittings();
        splittings.stream()
                .flatMap(splitting -> splitting.templates().stream())
                .map(Template::name)
                .forEach(knownTemplates::add);
    }

    void check(List<FixedChips> entries) {
        for (int i = 0; i < entries.size(); i++) {
            try {
                checkTemplates(entries.get(i).templates());
                cover(entries.get(i));
            } catch (RefusedException e) {
                throw e.in("fixedChips[" + i + "]");
            }
        }
    }

    private void checkTemplates(List<String> templates) {
        for (String name : templates) {
            if (!knownTemplates.contains(name)) {
                throw new RefusedException("no model that may be split has a template '%s'%s"
                        .formatted(
                                name,
                                knownTemplates.isEmpty()
                                        ? ""
                                        : "; the nearest is " + Spelling.nearest(name, knownTemplates)));
            }
        }
        if (!templates.isEmpty() && splittings.stream().noneMatch(splitting -> splitting.fitsByName(templates))) {
            throw new RefusedException(
                    "the templates %s fit on no chip together; list fewer or smaller ones of one model"
                            .formatted(templates));
        }
    }

    private void cover(FixedChips entry) {
        BitSet chips = new BitSet();
        entry.chips().forEach(chips::set);
        if (chips.isEmpty()) {
            chips.set(0, FixedChips.MAX_CHIP_ID + 1);
        }
        List<BitSet> ofNodes = entry.nodes().stream()
                .map(node -> coveredByNode.computeIfAbsent(node, key -> new BitSet()))
                .toList();
        if (chips.intersects(ofNodes.isEmpty() ? coveredOnAnyNode : coveredOnAllNodes)
                || ofNodes.stream().anyMatch(chips::intersects)) {
            throw new RefusedException("covers a chip that an earlier entry fixes; narrow its nodes or chips");
        }
        ofNodes.forEach(covered -> covered.or(chips));
        coveredOnAnyNode.or(chips);
        if (ofNodes.isEmpty()) {
            coveredOnAllNodes.or(chips);
        }
    }
}
