package io.ascenddra.translation.request;

import static java.util.stream.Collectors.groupingBy;

import io.ascenddra.api.catalog.Catalog;
import io.ascenddra.api.node.Chip;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The cluster's device layout and node topologies, which determine the translated claims.
 *
 * @param dynamic whether the cluster has the dynamic layout
 * @param topologies the largest node topology of each model
 */
public record ClusterHardware(boolean dynamic, Map<String, NodeTopology> topologies) {
    public static final ClusterHardware UNKNOWN = new ClusterHardware(true, Map.of());

    public static ClusterHardware of(boolean dynamic, Stream<List<Chip>> nodes) {
        Map<String, NodeTopology> topologies = new TreeMap<>();
        nodes.forEach(node -> node.stream()
                .collect(groupingBy(Chip::model))
                .forEach((model, chips) -> topologies.merge(model, NodeTopology.of(chips), NodeTopology::orLarger)));
        return new ClusterHardware(dynamic, topologies);
    }

    /** The given models for which some node has at least {@code count} chips. */
    public List<String> holding(int count, List<String> models) {
        return models.stream()
                .filter(model ->
                        topologies.containsKey(model) && topologies.get(model).chips() >= count)
                .toList();
    }

    /** The models of the catalogue, and any other that a node has. */
    public List<String> everyModel(Catalog catalog) {
        return Stream.concat(catalog.models().keySet().stream(), topologies.keySet().stream())
                .distinct()
                .toList();
    }
}
