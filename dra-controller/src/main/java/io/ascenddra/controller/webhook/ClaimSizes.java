package io.ascenddra.controller.webhook;

import io.ascenddra.allocation.request.Alternative;
import io.ascenddra.allocation.selector.SelectorEvaluator;
import io.ascenddra.api.Bytes;
import io.ascenddra.api.Quantities;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.catalog.Catalog;
import io.ascenddra.api.catalog.Media;
import io.ascenddra.api.catalog.Model;
import io.ascenddra.api.catalog.Variant;
import io.ascenddra.api.device.Capacity;
import io.ascenddra.api.device.DeviceType;
import io.ascenddra.api.node.Chip;
import io.ascenddra.translation.request.ClusterHardware;
import io.ascenddra.translation.request.NodeTopology;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceAttributeBuilder;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceBuilder;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceRequest;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** Refuses a claim for more than any chip or server has, in the catalogue or in the cluster. It would wait for ever. */
public record ClaimSizes(SelectorEvaluator selectors, ClusterHardware fleet, List<Variant> variants) {
    static final Map<String, DeviceType> CLASSES = Map.of(
            "ascend-npu", DeviceType.CARD, "ascend-vnpu", DeviceType.PARTITION, "ascend-share", DeviceType.SHARE);

    public static ClaimSizes of(
            Catalog catalog, SelectorEvaluator selectors, ClusterHardware fleet, Stream<Chip> chips) {
        Stream<Variant> real = chips.map(chip -> {
            Model model = catalog.model(chip.model());
            return new Variant(
                    chip.model(),
                    model,
                    chip.aiCores(),
                    new Model.Memory(chip.memory().plus(model.reservedMemory()), null));
        });
        Stream<Variant> listed = catalog.models().keySet().stream().flatMap(model -> catalog.variants(model).stream());
        // A model's name and sizes say all, and are far quicker to compare than its record.
        Set<List<Object>> seen = new HashSet<>();
        return new ClaimSizes(
                selectors,
                fleet,
                Stream.concat(listed, real)
                        .filter(variant -> seen.add(List.of(variant.name(), variant.aiCores(), variant.usable())))
                        .toList());
    }

    /** Returns warnings. A request is refused only if none of its alternatives could be met. */
    public List<String> check(List<DeviceRequest> requests) {
        List<String> warnings = new ArrayList<>();
        int cards = 0;
        for (DeviceRequest request : requests) {
            List<Alternative> asks = Alternative.alternatives(request);
            List<String> obstacles = asks.stream()
                    .flatMap(ask -> obstacle(ask, warnings).map(text -> "request " + ask.name() + ": " + text).stream())
                    .toList();
            if (!asks.isEmpty() && obstacles.size() == asks.size()) {
                throw new RefusedException(obstacles.get(0));
            }
            warnings.addAll(obstacles);
            cards += asks.stream().mapToInt(ClaimSizes::cardsOf).min().orElse(0);
        }
        if (cards > mostChips(variants)) {
            throw new RefusedException(
                    "the requests add up to %d cards, and no server has more than %d; spread them over several pods"
                            .formatted(cards, mostChips(variants)));
        }
        return warnings;
    }

    static int cardsOf(Alternative ask) {
        return ask.deviceClass().equals("ascend-npu") && !ask.adminAccess()
                ? ask.count().orElse(0)
                : 0;
    }

    private Optional<String> obstacle(Alternative ask, List<String> warnings) {
        DeviceType type = CLASSES.get(ask.deviceClass());
        if (type == null || ask.adminAccess()) {
            return Optional.empty();
        }
        List<Variant> chosen = variants.stream()
                .filter(variant -> !devices(variant, type).isEmpty() && selects(ask, variant))
                .toList();
        if (chosen.isEmpty()) {
            warnings.add(
                    "request %s: its selectors fit no known model that has such a device, so it may wait for ever; check the model's name"
                            .formatted(ask.name()));
            return Optional.empty();
        }
        if (type == DeviceType.PARTITION && ask.count().orElse(1) > 1) {
            warnings.add(
                    "request %s: a container can use only one vNPU, so none will start with these; give each container a request"
                            .formatted(ask.name()));
        }
        if (cardsOf(ask) > mostChips(chosen)) {
            return Optional.of(
                    "count is %d, and no server has more than %d such chips; ask for fewer, or use several pods"
                            .formatted(ask.count().orElseThrow(), mostChips(chosen)));
        }
        List<Map<String, Long>> devices = chosen.stream()
                .flatMap(variant -> devices(variant, type).stream())
                .toList();
        for (Map.Entry<String, Quantity> asked : new TreeMap<>(ask.capacities()).entrySet()) {
            ToLongFunction<Map<String, Long>> has = device -> device.getOrDefault(asked.getKey(), Long.MAX_VALUE);
            long most = devices.stream().mapToLong(has).max().orElseThrow();
            long amount = Quantities.wholeNumber(asked.getValue());
            if (amount > most) {
                return Optional.of(
                        "capacity.requests.%s is %s, and no %s that fits the rest of the request has more than %s; ask for less"
                                .formatted(
                                        asked.getKey(),
                                        asked.getValue(),
                                        type,
                                        asked.getKey().equals(Capacity.MEMORY) ? new Bytes(most) : most));
            }
            devices = devices.stream()
                    .filter(device -> has.applyAsLong(device) >= amount)
                    .toList();
        }
        return Optional.empty();
    }

    private boolean selects(Alternative ask, Variant variant) {
        return selectors.mayAccept(
                SelectorEvaluator.expressions(ask.selectors()),
                new DeviceBuilder()
                        .addToAttributes(
                                "model",
                                new DeviceAttributeBuilder()
                                        .withString(variant.name())
                                        .build())
                        .build());
    }

    private int mostChips(List<Variant> chosen) {
        return chosen.stream()
                .flatMap(variant -> Stream.concat(
                        Stream.of(NodeTopology.largestOf(variant.model())),
                        Stream.ofNullable(fleet.servers().get(variant.name()))))
                .mapToInt(NodeTopology::chips)
                .max()
                .orElseThrow();
    }

    /** Their capacities, less any that the catalogue does not know. */
    private static List<Map<String, Long>> devices(Variant variant, DeviceType type) {
        Model model = variant.model();
        if (variant.usable().count() == 0) {
            return List.of(Map.of());
        }
        return switch (type) {
            case SHARE ->
                variant.isShareable()
                        ? List.of(Map.of(Capacity.MEMORY, variant.largestShare().count()))
                        : List.of();
            case PARTITION ->
                variant.templates().stream()
                        .map(template -> capacities(
                                variant.percentOf(template),
                                template.memoryOf(variant.usable()),
                                template.aiCores(),
                                template.aiCpus(),
                                template.media()))
                        .toList();
            default -> List.of(capacities(100, variant.usable(), variant.aiCores(), model.aiCpus(), model.media()));
        };
    }

    private static Map<String, Long> capacities(long cores, Bytes memory, long aiCores, long aiCpus, Media media) {
        return Map.of(
                Capacity.CORES,
                cores,
                Capacity.MEMORY,
                memory.count(),
                Capacity.AI_CORES,
                aiCores,
                Capacity.AI_CPUS,
                aiCpus,
                Capacity.VIDEO_DECODERS,
                (long) media.vdec(),
                Capacity.VIDEO_ENCODERS,
                (long) media.venc());
    }
}
