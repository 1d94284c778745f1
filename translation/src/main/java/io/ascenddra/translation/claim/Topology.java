package io.ascenddra.translation.claim;

import io.ascenddra.api.RefusedException;
import io.ascenddra.api.catalog.Catalog;
import io.ascenddra.api.catalog.Model;
import io.ascenddra.api.device.Attribute;
import io.ascenddra.translation.request.NodeTopology;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Splits a request for several chips into claim requests that select chips which can be used together. It avoids
 * {@code matchAttribute}, which refuses some sets that fit. It also avoids large counts: before 1.36, the scheduler
 * tries every permutation of the free chips before it rejects a node.
 *
 * @param topologies the node topology of each model
 */
record Topology(int count, Map<String, NodeTopology> topologies, Catalog catalog) {
    static final int MAX_ALTERNATIVES = 8;

    /** Up to this many chips, trying every permutation is fast. */
    private static final int FAST_SEARCH_LIMIT = 4;

    /** Above this many chips, trying every permutation takes minutes. */
    private static final int SEARCH_LIMIT = 8;

    /** One request of the claim. It gets {@code count} chips from the first selector that matches enough chips. */
    record Part(int count, List<String> selectors) {}

    /** What the chips of a request have in common, whichever of its selectors is taken. */
    String commonAttribute(boolean cards) {
        long paired = topologies.keySet().stream().filter(this::hasPairedDies).count();
        if (cards && paired > 0 && paired < topologies.size()) {
            throw new RefusedException(
                    "Kueue cannot count a request for %d chips that may be any of %s; use a resource name of one model"
                            .formatted(count, topologies.keySet()));
        }
        return cards && paired > 0 ? Attribute.CARD : Attribute.LINK_GROUP;
    }

    List<Part> parts(boolean cards) {
        boolean pairs = cards && count % 2 == 0;
        boolean fillsNode =
                count > FAST_SEARCH_LIMIT && topologies.values().stream().allMatch(node -> node.chips() == count);
        // Dies in separate requests would make the plugin switch the node's multi-die policy.
        if ((count > SEARCH_LIMIT || fillsNode)
                && !(pairs && topologies.keySet().stream().allMatch(this::hasPairedDies))) {
            return IntStream.range(0, count)
                    .mapToObj(nth ->
                            part(1, (model, node) -> List.of(Cel.attribute("index") + " == " + pinned(node, nth))))
                    .toList();
        }
        if (pairs && topologies.values().stream().allMatch(NodeTopology::paired)) {
            return IntStream.range(0, count / 2)
                    .mapToObj(nth ->
                            part(2, (model, node) -> runs(model, 2, node.chips() - 2 * nth, count - 2 * nth - 2)))
                    .toList();
        }
        return List.of(part(
                count,
                (model, node) ->
                        pairs && node.paired() ? runs(model, count, node.chips(), 0) : linkGroups(model, node, cards)));
    }

    /** The index of the n-th chip. A set that spans a node's two link groups takes half of its chips from each. */
    private int pinned(NodeTopology node, int nth) {
        return node.linkGroups() == 2 && count > node.linkGroupSize() && nth >= count / 2
                ? node.linkGroupSize() + nth - count / 2
                : nth;
    }

    /**
     * Selectors for consecutive whole cards between two chip indexes, highest first, which is the order in which cards
     * are allocated. For an Atlas 300I Duo, the last selector matches any chips.
     */
    private List<String> runs(String model, int length, int end, int lowest) {
        boolean required = hasPairedDies(model);
        Stream<String> runs = IntStream.iterate(end + end % 2 - length, start -> start >= lowest, start -> start - 2)
                .limit(required ? MAX_ALTERNATIVES : MAX_ALTERNATIVES - 1)
                .mapToObj(start -> Cel.attribute("index") + " in "
                        + IntStream.range(start, start + length).boxed().toList());
        return Stream.concat(runs, required ? Stream.empty() : Stream.of(Cel.ANY))
                .toList();
    }

    /**
     * Shares are allocated from a node's first chip and cards from its last, so the link groups are tried in that
     * order.
     */
    private List<String> linkGroups(String model, NodeTopology node, boolean cards) {
        if (count > node.linkGroupSize() || catalog.model(model).linkGroupSize() == null) {
            return List.of(Cel.ANY);
        }
        return IntStream.range(0, node.linkGroups())
                .mapToObj(nth -> Cel.attribute("linkGroup") + " == " + (cards ? node.linkGroups() - 1 - nth : nth))
                .limit(MAX_ALTERNATIVES)
                .toList();
    }

    /** The n-th selector joins each model's n-th choice. */
    private Part part(int chips, BiFunction<String, NodeTopology, List<String>> choices) {
        Map<Integer, Map<String, Set<String>>> tests = new TreeMap<>();
        topologies.forEach((model, node) -> {
            List<String> ofModel = choices.apply(model, node);
            for (int nth = 0; nth < ofModel.size(); nth++) {
                Cel.add(tests.computeIfAbsent(nth, key -> new LinkedHashMap<>()), ofModel.get(nth), model);
            }
        });
        return new Part(
                chips,
                tests.values().stream()
                        .map(test -> Cel.byModel(test, topologies.keySet()))
                        .toList());
    }

    private boolean hasPairedDies(String model) {
        return catalog.model(model).has(Model.Trait.PAIRED_DIES);
    }
}
