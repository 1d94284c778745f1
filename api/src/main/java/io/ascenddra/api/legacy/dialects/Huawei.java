package io.ascenddra.api.legacy.dialects;

import static java.util.Comparator.comparingInt;

import io.ascenddra.api.Bytes;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.catalog.Template;
import io.ascenddra.api.catalog.Variant;
import io.ascenddra.api.claim.Policy;
import io.ascenddra.api.input.Checks;
import io.ascenddra.api.legacy.want.Portion;
import io.ascenddra.api.legacy.want.Want;
import io.ascenddra.api.settings.Legacy;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The slices of Huawei's own plugin: static vNPUs, {@code npu-core}, and soft shares. */
final class Huawei {
    private Huawei() {}

    static Want staticVnpu(Amounts amounts, Legacy.Name name, Reading reading) {
        if (amounts.count() > 1) {
            throw new RefusedException("%s is %d, but a container can have only one vNPU; ask for 1"
                    .formatted(amounts.counter(), amounts.count()));
        }
        Want want = Want.of(
                1,
                reading.variants(name.models()),
                variant -> vnpus(variant.templates().stream()
                        .filter(template -> template.name().equals(name.template()))),
                Want.Pins.NONE);
        if (want.portions().isEmpty()) {
            throw new RefusedException(
                    "%s stands for template %s, which no model offers; check settings.legacy.names and settings.models"
                            .formatted(amounts.counter(), name.template()));
        }
        return want;
    }

    /** The resource repeats the percentage of cores, and the labels say the rest. */
    static Want softShare(Amounts amounts, Legacy.Name name, Reading reading) {
        long cores = Figures.whole(Hint.SHARE_CORES.toString(), required(Hint.SHARE_CORES, reading));
        long mib = Figures.memory(Hint.SHARE_MEMORY.toString(), required(Hint.SHARE_MEMORY, reading), Bytes.MIB);
        if (cores != amounts.count() || amounts.byName().size() > 1) {
            throw new RefusedException("%s is %d, so %s must be that too, with no -memory or -core; change one of them"
                    .formatted(Hint.SHARE_CORES, cores, amounts.counter()));
        }
        Checks.between(Hint.SHARE_MEMORY.toString(), (double) mib, 1, 1 << 20);
        Policy policy = Policy.parse(reading.hints().get(Hint.SHARE_POLICY).orElse("fixed-share"));
        return SoftShare.of(
                        Hint.SHARE_CORES.toString(),
                        cores,
                        Hint.SHARE_MEMORY.toString(),
                        Optional.of(Bytes.mib(mib)),
                        policy,
                        reading)
                .on(reading.variants(name.models()), 1, Want.Pins.NONE, reading);
    }

    /** A template's count of AI cores, or a multiple of the chip's. */
    static Want aiCores(Amounts amounts, Reading reading) {
        int cores = amounts.count();
        boolean high = reading.hints().get(Hint.LEVEL).orElse("low").equals("high");
        String media = reading.hints().get(Hint.DVPP).orElse("null");
        List<Variant> variants = family(reading);
        Want sized = Want.of(
                1,
                variants,
                variant ->
                        cores % variant.aiCores() == 0 ? List.of(Portion.CARD) : flavour(variant, cores, high, media),
                Want.Pins.NONE);
        if (sized.portions().isEmpty()) {
            throw new RefusedException("%s is %d; give the AI cores of a template %s, or a multiple of a chip's %s"
                    .formatted(
                            Names.NPU_CORE,
                            cores,
                            new TreeSet<>(variants.stream()
                                    .flatMap(variant -> variant.templates().stream())
                                    .map(Template::aiCores)
                                    .toList()),
                            new TreeSet<>(
                                    variants.stream().map(Variant::aiCores).toList())));
        }
        List<String> present = reading.fleet().holding(1, sized.models());
        Want want = present.isEmpty() ? sized : sized.on(present);
        List<Integer> counts = want.portions().keySet().stream()
                .map(variant -> Math.max(1, cores / variant.aiCores()))
                .distinct()
                .toList();
        if (counts.size() > 1) {
            throw new RefusedException(
                    "%s: %d is ambiguous, as it means %s chips by their model; add %s, or count chips with huawei.com/Ascend910"
                            .formatted(Names.NPU_CORE, cores, counts, Hint.RING));
        }
        return new Want(counts.get(0), want.portions(), Want.Pins.NONE);
    }

    private static List<Variant> family(Reading reading) {
        List<Variant> all = reading.variants(List.of()).stream()
                .filter(variant -> variant.aiCores() > 0)
                .toList();
        String label = reading.hints().get(Hint.RING).orElse("");
        String pattern =
                switch (label.toLowerCase(Locale.ROOT)) {
                    case "" -> ".*";
                    case "ascend-310p" -> "310P.*";
                    case "ascend-910" -> "910.*|A3";
                    case "ascend-910b" -> "910B.*|A3";
                    default ->
                        throw new RefusedException("%s is '%s'; with %s, use ascend-310P, ascend-910 or ascend-910b"
                                .formatted(Hint.RING, label, Names.NPU_CORE));
                };
        return all.stream().filter(variant -> variant.name().matches(pattern)).toList();
    }

    /** As in Huawei's scheduler, level high takes the low template where AI CPUs are short. */
    private static List<Portion> flavour(Variant variant, int cores, boolean high, String media) {
        List<Template> ofSize = variant.templates().stream()
                .filter(template -> template.aiCores() == cores)
                .toList();
        int all = variant.model().media().vpc();
        Predicate<Template> wanted =
                switch (media) {
                    case "yes", "true" -> template -> template.media().vpc() == all;
                    case "no", "false" -> template -> template.media().vpc() == 0;
                    default ->
                        template ->
                                template.media().vpc() > 0 && template.media().vpc() < all;
                };
        List<Template> fitting = ofSize.stream().anyMatch(wanted)
                ? ofSize.stream().filter(wanted).toList()
                : ofSize;
        return vnpus(
                high
                        ? fitting.stream().sorted(comparingInt(template -> -template.aiCpus()))
                        : fitting.stream().limit(1));
    }

    private static List<Portion> vnpus(Stream<Template> templates) {
        return templates.<Portion>map(Portion.Vnpu::new).toList();
    }

    private static String required(Hint hint, Reading reading) {
        return reading.hints()
                .get(hint)
                .orElseThrow(() -> new RefusedException("a soft share needs %s too; add it".formatted(hint)));
    }
}
