package io.ascenddra.translation.request;

import io.ascenddra.api.catalog.Variant;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * One container's NPU request, in a form that is the same for every vendor's plugin.
 *
 * @param count the number of chips
 * @param sizes for each chip variant that can satisfy the request, the device sizes in order of preference
 * @param latencySensitive applies to the sizes that are shares
 */
public record VendorRequest(int count, Map<Variant, List<DeviceSize>> sizes, Pins pins, boolean latencySensitive) {
    /** The die ids to select and to exclude. An empty {@code only} allows every chip. */
    public record Pins(List<String> only, List<String> never) {
        public static final Pins NONE = new Pins(List.of(), List.of());
    }

    /** Omits the variants for which {@code sizing} returns no size. */
    public static VendorRequest of(
            int count, Collection<Variant> variants, Function<Variant, List<DeviceSize>> sizing, Pins pins) {
        Map<Variant, List<DeviceSize>> sizes = new LinkedHashMap<>();
        variants.forEach(variant -> sizes.put(variant, sizing.apply(variant)));
        sizes.values().removeIf(List::isEmpty);
        return new VendorRequest(count, sizes, pins, false);
    }

    public VendorRequest on(Collection<String> models) {
        return of(
                        count,
                        sizes.keySet(),
                        variant -> models.contains(variant.name()) ? sizesOn(variant) : List.of(),
                        pins)
                .withLatencySensitive(latencySensitive);
    }

    public VendorRequest withLatencySensitive(boolean sensitive) {
        return new VendorRequest(count, sizes, pins, sensitive);
    }

    public List<DeviceSize> sizesOn(Variant variant) {
        return sizes.getOrDefault(variant, List.of());
    }

    public List<String> models() {
        return sizes.keySet().stream().map(Variant::name).distinct().toList();
    }

    public boolean isForCards() {
        return sizes.values().stream().flatMap(List::stream).allMatch(DeviceSize.CARD::equals);
    }
}
