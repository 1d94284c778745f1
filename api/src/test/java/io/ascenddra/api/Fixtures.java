package io.ascenddra.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.ascenddra.api.catalog.Template;
import io.ascenddra.api.node.Chip;
import io.ascenddra.api.node.SuperPod;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.api.settings.SettingsFile;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Settings and chips for the tests of every module. */
public final class Fixtures {
    public static final Settings DEFAULTS = settings("");

    private Fixtures() {}

    /** Evaluates a label selector whose terms have {@code =}, {@code <} or {@code >}. */
    public static boolean selects(String selector, HasMetadata object) {
        return Stream.of(selector.split(",")).allMatch(term -> {
            if (term.contains("!=")) {
                return !selects(term.replace("!=", "="), object);
            }
            String[] sides = term.split("[=<>]", 2);
            String value = object.getMetadata().getLabels().get(sides[0]);
            return value != null
                    && switch (term.charAt(sides[0].length())) {
                        case '<' -> Long.parseLong(value) < Long.parseLong(sides[1]);
                        case '>' -> Long.parseLong(value) > Long.parseLong(sides[1]);
                        default -> value.equals(sides[1]);
                    };
        });
    }

    public static Settings settings(String yaml) {
        return SettingsFile.parse(yaml.getBytes(UTF_8));
    }

    /** Chips of 28Gi, one to a card, with the model's largest core count. */
    public static List<Chip> chips(int count, String model) {
        return chips(count, model, 1);
    }

    public static List<Chip> chips(int count, String model, int perCard) {
        int aiCores = DEFAULTS.catalog().model(model).aiCores().stream().reduce(8, Math::max);
        return IntStream.range(0, count)
                .mapToObj(i -> new Chip(
                        i,
                        model,
                        "uuid-" + i,
                        i / perCard,
                        0,
                        0,
                        "0000:%02x:00.0".formatted(i),
                        "pci0000:00",
                        "192.0.2." + (100 + i),
                        aiCores,
                        Bytes.parse("28Gi"),
                        null,
                        null,
                        null,
                        null,
                        null,
                        null,
                        null,
                        null))
                .toList();
    }

    /** The same chips in a super-pod. As on an A3, an SDID has the server's index from bit 22. */
    public static List<Chip> inSuperPod(List<Chip> chips, long id, int serverIndex) {
        JsonMapper json = JsonMapper.shared();
        return chips.stream()
                .map(chip -> json.treeToValue(
                        json.<ObjectNode>valueToTree(chip)
                                .set(
                                        "superPod",
                                        json.valueToTree(new SuperPod(
                                                id, serverIndex, ((long) serverIndex << 22) + chip.index()))),
                        Chip.class))
                .toList();
    }

    /** Every mix of templates that passes {@code fits}. If a mix passes, each of its subsets must pass too. */
    public static List<List<Template>> mixes(List<Template> templates, Predicate<List<Template>> fits) {
        List<List<Template>> mixes = new ArrayList<>(List.of(List.of()));
        for (Template template : templates) {
            for (int i = 0; i < mixes.size(); i++) {
                List<Template> larger = Stream.concat(mixes.get(i).stream(), Stream.of(template))
                        .toList();
                if (fits.test(larger)) {
                    mixes.add(larger);
                }
            }
        }
        return mixes.subList(1, mixes.size());
    }
}
