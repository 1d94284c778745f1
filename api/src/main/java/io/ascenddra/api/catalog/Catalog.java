package io.ascenddra.api.catalog;

import io.ascenddra.api.RefusedException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The known chip models, keyed by the name that claims select. */
public record Catalog(Map<String, Model> models) {
    public static void check(Map<String, Model> models) {
        Map<String, String> owners = new HashMap<>();
        models.forEach((name, model) -> {
            if (model.chipNames().isEmpty()) {
                throw new RefusedException(
                        "models.%s.chipNames: missing; list the names that npu-smi shows".formatted(name));
            }
            checkSize(name, model);
            for (String chipName : model.chipNames()) {
                String other = owners.put(chipName, name);
                if (other != null) {
                    throw new RefusedException("models.%s.chipNames: %s is also in models.%s.chipNames; remove one"
                            .formatted(name, chipName, other));
                }
            }
        });
    }

    /** All devices of a card must fit one ResourceSlice of 64 devices, including each chip's card and share device. */
    private static void checkSize(String name, Model model) {
        int limit = model.has(Model.Trait.CARD_SPLITS_AS_ONE) ? 30 : 62;
        for (int cores : model.aiCores()) {
            Splitting splitting = new Splitting(model, cores);
            int places =
                    splitting.templates().stream().mapToInt(splitting::mostOf).sum();
            if (places > limit) {
                throw new RefusedException(
                        "models.%s.templates: they make %d possible vNPUs a chip, and the limit is %d; list fewer"
                                .formatted(name, places, limit));
            }
        }
    }

    /** The model name for a chip name that the HDK reports. The longest match wins. For an unknown chip, the chip name itself. */
    public String nameOf(String chipName) {
        Stream<String> prefixes = IntStream.iterate(chipName.length(), end -> end > 0, end -> end - 1)
                .mapToObj(end -> chipName.substring(0, end) + "*");
        return Stream.concat(Stream.of(chipName), prefixes)
                .flatMap(listed -> models.keySet().stream()
                        .filter(name -> model(name).chipNames().contains(listed)))
                .findFirst()
                .orElse(chipName);
    }

    /** The model whose templates a chip of this model accepts on this board. Empty if the board is unknown. */
    public Optional<String> templateSource(String name, int aiCores, int boardId) {
        Model own = model(name);
        if (!own.partitions() || own.boardIds().isEmpty() || own.boardIds().contains(boardId)) {
            return Optional.of(name);
        }
        return models.keySet().stream()
                .filter(other -> model(other).boardIds().contains(boardId)
                        && model(other).aiCores().contains(aiCores))
                .sorted()
                .findFirst();
    }

    public Model model(String name) {
        return models.getOrDefault(name, Model.UNKNOWN);
    }

    /** One splitting for each model and core count in the catalogue. */
    public List<Splitting> splittings() {
        return models.values().stream()
                .flatMap(model -> model.aiCores().stream().map(cores -> new Splitting(model, cores)))
                .toList();
    }

    public List<Variant> variants(String name) {
        return Variant.allOf(name, model(name));
    }
}
