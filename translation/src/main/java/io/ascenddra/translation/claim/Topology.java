package io.ascenddra.translation.claim;

import io.ascenddra.api.catalog.Catalog;
import io.ascenddra.api.catalog.Model;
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
 * Words a request for several chips so that they work together. It uses neither {@code matchAttribute}, which refuses
 * sets that fit, nor a large count where it can be helped: before 1.36 the scheduler tries every order of the free
 * chips before it gives up on a node.
 *
 * @param servers by model
 */
record Topology(int count, Map<String, NodeTopology> servers, Catalog catalog) {
    static final int MOST_ALTERNATIVES = 8;

    /** Up to this many, trying every order costs next to nothing. */
    private static final int FEW = 4;

    /** Above this many, it would take minutes. */
    private static final int MANY = 8;

    /** One request of the claim: so many chips that all pass the first of the selectors that enough do. */
    record Part(int count, List<String> selectors) {}

    List<Part> parts(boolean cards) {
        boolean pairs = cards && count % 2 == 0;
        boolean fillsServer = count > FEW && servers.values().stream().allMatch(server -> server.chips() == count);
        // Dies in separate requests would make the plugin switch the node's multi-die policy.
        if ((count > MANY || fillsServer)
                && !(pairs && servers.keySet().stream().allMatch(this::hasPairedDies))) {
            return IntStream.range(0, count)
                    .mapToObj(nth ->
                            part(1, (model, server) -> List.of(Cel.attribute("index") + " == " + pinned(server, nth))))
                    .toList();
        }
        if (pairs && servers.values().stream().allMatch(NodeTopology::paired)) {
            return IntStream.range(0, count / 2)
                    .mapToObj(nth ->
                            part(2, (model, server) -> runs(model, 2, server.chips() - 2 * nth, count - 2 * nth - 2)))
                    .toList();
        }
        return List.of(part(
                count,
                (model, server) -> pairs && server.paired()
                        ? runs(model, count, server.chips(), 0)
                        : linkGroups(model, server, cards)));
    }

    /** A set that spans the two groups of a server takes half from each. */
    private int pinned(NodeTopology server, int nth) {
        return server.linkGroups() == 2 && count > server.linkGroupSize() && nth >= count / 2
                ? server.linkGroupSize() + nth - count / 2
                : nth;
    }

    /** Runs of whole cards between two ids, from the last down, as cards are given out. A Duo's chips may also be any. */
    private List<String> runs(String model, int length, int end, int lowest) {
        boolean required = hasPairedDies(model);
        Stream<String> runs = IntStream.iterate(end + end % 2 - length, start -> start >= lowest, start -> start - 2)
                .limit(required ? MOST_ALTERNATIVES : MOST_ALTERNATIVES - 1)
                .mapToObj(start -> Cel.attribute("index") + " in "
                        + IntStream.range(start, start + length).boxed().toList());
        return Stream.concat(runs, required ? Stream.empty() : Stream.of(Cel.ANY))
                .toList();
    }

    /** Shares fill a node from its first chip, and cards from its last. */
    private List<String> linkGroups(String model, NodeTopology server, boolean cards) {
        if (count > server.linkGroupSize() || catalog.model(model).linkGroupSize() == null) {
            return List.of(Cel.ANY);
        }
        return IntStream.range(0, server.linkGroups())
                .mapToObj(nth -> Cel.attribute("linkGroup") + " == " + (cards ? server.linkGroups() - 1 - nth : nth))
                .limit(MOST_ALTERNATIVES)
                .toList();
    }

    /** The n-th selector joins each model's n-th choice. */
    private Part part(int chips, BiFunction<String, NodeTopology, List<String>> choices) {
        Map<Integer, Map<String, Set<String>>> tests = new TreeMap<>();
        servers.forEach((model, server) -> {
            List<String> ofModel = choices.apply(model, server);
            for (int nth = 0; nth < ofModel.size(); nth++) {
                Cel.add(tests.computeIfAbsent(nth, key -> new LinkedHashMap<>()), ofModel.get(nth), model);
            }
        });
        return new Part(
                chips,
                tests.values().stream()
                        .map(test -> Cel.byModel(test, servers.keySet()))
                        .toList());
    }

    private boolean hasPairedDies(String model) {
        return catalog.model(model).has(Model.Trait.PAIRED_DIES);
    }
}
