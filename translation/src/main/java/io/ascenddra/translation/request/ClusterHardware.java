package io.ascenddra.translation.request;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;

import io.ascenddra.api.Bytes;
import io.ascenddra.api.catalog.Catalog;
import io.ascenddra.api.catalog.Model;
import io.ascenddra.api.catalog.Variant;
import io.ascenddra.api.node.Chip;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The cluster's device layout and node topologies, which determine the translated claims.
 *
 * @param dynamic whether the cluster has the dynamic layout
 * @param topologies the largest node topology of each model
 * @param kinds the kinds of chip that the nodes have of each model
 */
public record ClusterHardware(boolean dynamic, Map<String, NodeTopology> topologies, Map<String, Set<Kind>> kinds) {
    public static final ClusterHardware UNKNOWN = new ClusterHardware(true, Map.of(), Map.of());

    /** What a chip reports that its model leaves open. The memory is in whole GiB, as chips of one kind differ a little. */
    public record Kind(int aiCores, Bytes memory, String templatesFrom) {
        static Kind of(Chip chip) {
            return new Kind(
                    chip.aiCores(),
                    chip.memory().roundedDownTo(Bytes.GIB),
                    requireNonNullElse(chip.templatesFrom(), chip.model()));
        }
    }

    public static ClusterHardware of(boolean dynamic, Stream<List<Chip>> nodes) {
        Map<String, NodeTopology> topologies = new TreeMap<>();
        Map<String, Set<Kind>> kinds = new TreeMap<>();
        nodes.forEach(node -> node.stream().collect(groupingBy(Chip::model)).forEach((model, chips) -> {
            topologies.merge(model, NodeTopology.of(chips), NodeTopology::orLarger);
            chips.forEach(
                    chip -> kinds.computeIfAbsent(model, key -> new HashSet<>()).add(Kind.of(chip)));
        }));
        return new ClusterHardware(dynamic, topologies, kinds);
    }

    /** The given models for which some node has at least {@code count} chips. */
    public List<String> holding(int count, List<String> models) {
        return models.stream()
                .filter(model ->
                        topologies.containsKey(model) && topologies.get(model).chips() >= count)
                .toList();
    }

    /** The models whose sizes the catalogue lists, and any other that a node has. */
    public List<String> everyModel(Catalog catalog) {
        return Stream.concat(
                        catalog.models().keySet().stream()
                                .filter(name -> !catalog.model(name).has(Model.Trait.SIZED_BY_CHIP)),
                        topologies.keySet().stream())
                .distinct()
                .toList();
    }

    /**
     * The variants of the models that one request allows. Among several, a model whose vNPUs depend on the driver counts
     * as whole cards until a node has it, so that it does not change the claims of clusters without it.
     */
    public List<Variant> variants(Catalog catalog, List<String> models) {
        return models.stream()
                .flatMap(name -> (models.size() > 1 && isUnconfirmed(catalog, name)
                                ? Variant.allOf(name, catalog.model(name).asWholeCards())
                                : variants(catalog, name))
                        .stream())
                .toList();
    }

    /** The model's variants, with the sizes and the templates that its nodes report. */
    public List<Variant> variants(Catalog catalog, String name) {
        Model listed = catalog.model(name);
        Set<Kind> present = kinds.getOrDefault(name, Set.of());
        if (present.isEmpty()) {
            return catalog.variants(name);
        }
        Model sized = listed.has(Model.Trait.SIZED_BY_CHIP)
                ? listed.withSizes(
                        present.stream().map(Kind::aiCores).distinct().sorted().toList(),
                        present.stream()
                                .map(Kind::memory)
                                .distinct()
                                .sorted()
                                .map(usable -> new Model.Memory(usable.plus(listed.reservedMemory()), null))
                                .toList())
                : listed;
        return present.stream()
                .map(Kind::templatesFrom)
                .distinct()
                .sorted()
                .flatMap(source -> Variant.allOf(name, sized.withTemplatesOf(catalog.model(source))).stream())
                .toList();
    }

    public boolean isUnconfirmed(Catalog catalog, String model) {
        return catalog.model(model).vnpusFromDriver() != null && !topologies.containsKey(model);
    }
}
