package io.ascenddra.api.legacy.want;

import static java.util.stream.Collectors.groupingBy;

import io.ascenddra.api.catalog.Catalog;
import io.ascenddra.api.node.Chip;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What translation knows of the cluster.
 *
 * @param dynamic whether it has the dynamic layout
 * @param servers by model
 */
public record Fleet(boolean dynamic, Map<String, Server> servers) {
    public static final Fleet UNKNOWN = new Fleet(true, Map.of());

    public static Fleet of(boolean dynamic, Stream<List<Chip>> nodes) {
        Map<String, Server> servers = new TreeMap<>();
        nodes.forEach(node -> node.stream()
                .collect(groupingBy(Chip::model))
                .forEach((model, chips) -> servers.merge(model, Server.of(chips), Server::orLarger)));
        return new Fleet(dynamic, servers);
    }

    /** Those of the models of which some node has that many chips. */
    public List<String> holding(int count, List<String> models) {
        return models.stream()
                .filter(model ->
                        servers.containsKey(model) && servers.get(model).chips() >= count)
                .toList();
    }

    /** The models of the catalogue, and any other that a node has. */
    public List<String> everyModel(Catalog catalog) {
        return Stream.concat(catalog.models().keySet().stream(), servers.keySet().stream())
                .distinct()
                .toList();
    }
}
