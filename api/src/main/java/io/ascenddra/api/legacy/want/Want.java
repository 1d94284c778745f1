package io.ascenddra.api.legacy.want;

import io.ascenddra.api.catalog.Variant;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * What one container asks for, whichever plugin it was written for.
 *
 * @param count of chips
 * @param portions for each chip that could serve it, what it would take there, in order of preference
 */
public record Want(int count, Map<Variant, List<Portion>> portions, Pins pins) {
    /** Die ids. An empty {@code only} allows all. */
    public record Pins(List<String> only, List<String> never) {
        public static final Pins NONE = new Pins(List.of(), List.of());
    }

    /** Leaves out the variants to which {@code sizing} gives nothing. */
    public static Want of(int count, Collection<Variant> variants, Function<Variant, List<Portion>> sizing, Pins pins) {
        Map<Variant, List<Portion>> portions = new LinkedHashMap<>();
        variants.forEach(variant -> portions.put(variant, sizing.apply(variant)));
        portions.values().removeIf(List::isEmpty);
        return new Want(count, portions, pins);
    }

    public Want on(Collection<String> models) {
        return of(
                count,
                portions.keySet(),
                variant -> models.contains(variant.name()) ? portionsOn(variant) : List.of(),
                pins);
    }

    public List<Portion> portionsOn(Variant variant) {
        return portions.getOrDefault(variant, List.of());
    }

    public List<String> models() {
        return portions.keySet().stream().map(Variant::name).distinct().toList();
    }

    public boolean isForCards() {
        return portions.values().stream().flatMap(List::stream).allMatch(Portion.CARD::equals);
    }
}
