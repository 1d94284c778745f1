package io.ascenddra.translation.request;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import io.ascenddra.api.catalog.Model;
import io.ascenddra.api.node.Chip;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/**
 * The chip topology of the largest nodes of one chip model.
 *
 * @param chips one more than the highest physical id
 * @param paired whether chips 0 and 1, 2 and 3 and so on share a card
 */
public record NodeTopology(int chips, int linkGroups, int linkGroupSize, boolean paired) {
    private static final int UNKNOWN_SIZE = 16;

    static NodeTopology of(List<Chip> chips) {
        Map<Integer, Long> groups = chips.stream().collect(groupingBy(Chip::linkGroup, counting()));
        return new NodeTopology(
                chips.stream().mapToInt(Chip::index).max().orElseThrow() + 1,
                Collections.max(groups.keySet()) + 1,
                Collections.max(groups.values()).intValue(),
                chips.stream().map(Chip::card).distinct().count() < chips.size());
    }

    /** The topology of the largest server that Huawei builds with this model. */
    public static NodeTopology largestOf(Model model) {
        int chips = model.setSizes().stream().reduce(Math::max).orElse(UNKNOWN_SIZE);
        int groupSize = requireNonNullElse(model.linkGroupSize(), chips);
        return new NodeTopology(
                chips,
                Math.max(1, chips / groupSize),
                groupSize,
                model.has(Model.Trait.PAIRED_DIES) || model.has(Model.Trait.CARD_SPLITS_AS_ONE));
    }

    NodeTopology orLarger(NodeTopology other) {
        return new NodeTopology(
                Math.max(chips, other.chips),
                Math.max(linkGroups, other.linkGroups),
                Math.max(linkGroupSize, other.linkGroupSize),
                paired || other.paired);
    }
}
