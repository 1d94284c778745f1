package io.ascenddra.api.catalog;

import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The ways in which an empty chip of some model and core count can be split into vNPUs. */
public record Splitting(Model model, int aiCores) {
    public static final int IDS_PER_CHIP = 16;

    /** The templates that fit this chip, smallest first. */
    public List<Template> templates() {
        return model.templates().stream()
                .filter(this::allows)
                .sorted(comparingInt(Template::aiCores).thenComparingInt(Template::aiCpus))
                .toList();
    }

    public Optional<Template> template(String name) {
        return model.templates().stream()
                .filter(template -> template.name().equals(name) && allows(template))
                .findFirst();
    }

    private boolean allows(Template template) {
        return model.partitions()
                && requireNonNullElse(template.onlyWithAiCores(), aiCores) == aiCores
                && fits(List.of(template));
    }

    public int total(Unit unit) {
        int aiCpus = requireNonNullElse(model.aiCpusWhenSplit(), model.aiCpus());
        return unit.among(aiCores, aiCpus, model.media(), 100, IDS_PER_CHIP);
    }

    public boolean fits(List<Template> mix) {
        return shortage(mix).isEmpty();
    }

    public boolean fitsByName(List<String> names) {
        List<Template> mix =
                names.stream().flatMap(name -> template(name).stream()).toList();
        return mix.size() == names.size() && fits(mix);
    }

    /** The first unit of which the mix needs more than the chip has. */
    public Optional<Unit> shortage(List<Template> mix) {
        return shortage(mix, limits());
    }

    /** How many vNPUs of this template one chip can hold. */
    public int mostOf(Template template) {
        return limits().stream()
                .filter(unit -> unit.takenBy(template) > 0)
                .mapToInt(unit -> total(unit) / unit.takenBy(template))
                .min()
                .orElseThrow();
    }

    /**
     * A minimal set of units that decides which mixes of templates fit. Each becomes a counter, and a ResourceSlice
     * holds few counters.
     */
    public Set<Unit> decidingUnits() {
        List<List<Template>> overfullMixes = new ArrayList<>();
        collectOverfullMixes(List.of(), templates(), overfullMixes);
        Set<Unit> deciding = limits();
        for (Unit unit : limits().stream().sorted(Comparator.reverseOrder()).toList()) {
            deciding.remove(unit);
            if (unit == Unit.AI_CORES
                    || overfullMixes.stream()
                            .anyMatch(mix -> shortage(mix, deciding).isEmpty())) {
                deciding.add(unit);
            }
        }
        return deciding;
    }

    /** Collects each mix that fits until its last vNPU is added. Every mix that does not fit contains one of these. */
    private void collectOverfullMixes(List<Template> mix, List<Template> choices, List<List<Template>> found) {
        for (int i = 0; i < choices.size(); i++) {
            List<Template> larger =
                    Stream.concat(mix.stream(), Stream.of(choices.get(i))).toList();
            if (fits(larger)) {
                collectOverfullMixes(larger, choices.subList(i, choices.size()), found);
            } else {
                found.add(larger);
            }
        }
    }

    private Set<Unit> limits() {
        return model.has(Model.Trait.SPLIT_BY_CORES_ALONE)
                ? EnumSet.of(Unit.AI_CORES, Unit.IDS)
                : EnumSet.allOf(Unit.class);
    }

    private Optional<Unit> shortage(List<Template> mix, Set<Unit> units) {
        return units.stream()
                .filter(unit -> mix.stream().mapToInt(unit::takenBy).sum() > total(unit))
                .findFirst();
    }
}
