package io.ascenddra.translation.claim;

import static java.util.Comparator.comparing;

import io.ascenddra.api.Bytes;
import io.ascenddra.api.catalog.Catalog;
import io.ascenddra.api.catalog.Variant;
import io.ascenddra.api.claim.Policy;
import io.ascenddra.api.claim.ShareSize;
import io.ascenddra.api.device.Capacity;
import io.ascenddra.translation.request.DeviceSize;
import io.ascenddra.translation.request.VendorRequest;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One way to serve a {@link VendorRequest}, on every model where it takes the same class and capacity.
 *
 * @param quota only for a share that is cut to size
 * @param policy only for a share
 */
record ClaimAlternative(
        String deviceClass,
        @Nullable ShareSize quota,
        @Nullable Policy policy,
        String selector) {
    /** In order of preference, and among equals the slices before the cards and the larger share first. */
    static List<ClaimAlternative> of(VendorRequest want, Catalog catalog, List<String> everyModel) {
        List<ClaimAlternative> alternatives = new ArrayList<>();
        int ranks = want.portions().values().stream().mapToInt(List::size).max().orElseThrow();
        for (int rank = 0; rank < ranks; rank++) {
            Map<ClaimAlternative, Map<String, Set<String>>> tests = new LinkedHashMap<>();
            for (Variant variant : want.portions().keySet()) {
                Optional<DeviceSize> portion = at(rank, want, variant);
                int current = rank;
                boolean wholeModel = catalog.variants(variant.name()).stream()
                        .allMatch(other -> at(current, want, other).equals(portion));
                portion.ifPresent(found -> Cel.add(
                        tests.computeIfAbsent(kindOf(found), kind -> new LinkedHashMap<>()),
                        Cel.and(test(found), wholeModel ? Cel.ANY : variantTest(variant, found)),
                        variant.name()));
            }
            tests.entrySet().stream()
                    .map(entry -> entry.getKey()
                            .selecting(
                                    Cel.byModel(entry.getValue(), entry.getKey().modelsOffering(catalog, everyModel))))
                    .sorted(comparing((ClaimAlternative one) -> one.deviceClass.equals("ascend-npu"))
                            .thenComparingLong(one ->
                                    one.quota == null ? 0 : -one.quota.memory().count()))
                    .forEach(alternatives::add);
        }
        return alternatives;
    }

    private ClaimAlternative selecting(String test) {
        return new ClaimAlternative(deviceClass, quota, policy, test);
    }

    /** The models on which this class and capacity exist at all, which a selector need not list. */
    private List<String> modelsOffering(Catalog catalog, List<String> everyModel) {
        return everyModel.stream()
                .filter(model -> policy == null || catalog.model(model).shares())
                .toList();
    }

    private static Optional<DeviceSize> at(int rank, VendorRequest want, Variant variant) {
        return want.portionsOn(variant).stream().skip(rank).findFirst();
    }

    private static ClaimAlternative kindOf(DeviceSize portion) {
        if (portion instanceof DeviceSize.Share share) {
            return new ClaimAlternative("ascend-share", share.quota(), share.policy(), Cel.ANY);
        }
        if (portion instanceof DeviceSize.FixedShare share) {
            return new ClaimAlternative("ascend-share", null, share.policy(), Cel.ANY);
        }
        return new ClaimAlternative(
                portion instanceof DeviceSize.Vnpu ? "ascend-vnpu" : "ascend-npu", null, null, Cel.ANY);
    }

    private static String test(DeviceSize portion) {
        if (portion instanceof DeviceSize.FixedShare share) {
            return Cel.capacity(Capacity.CORES, "==", share.quota().cores());
        }
        return portion instanceof DeviceSize.Vnpu vnpu
                ? Cel.oneOf("template", List.of(vnpu.template().name()))
                : Cel.ANY;
    }

    /** No attribute tells a model's variants apart, but their sizes do. Chips of one size differ by a few percent. */
    private static String variantTest(Variant variant, DeviceSize portion) {
        Bytes memory = variant.usable();
        String cores = Cel.ANY;
        if (portion instanceof DeviceSize.Vnpu vnpu) {
            memory = vnpu.template().memoryOf(memory);
            cores = Cel.capacity(Capacity.CORES, "==", variant.percentOf(vnpu.template()));
        } else if (portion instanceof DeviceSize.FixedShare share) {
            memory = share.quota().memory();
        } else if (portion instanceof DeviceSize.Card) {
            cores = Cel.capacity(Capacity.AI_CORES, "==", variant.aiCores());
        }
        String size = Cel.and(
                Cel.capacity(Capacity.MEMORY, ">", new Bytes(memory.count() * 3 / 4).roundedDownTo(Bytes.MIB)),
                Cel.capacity(Capacity.MEMORY, "<", new Bytes(memory.count() * 5 / 4).roundedDownTo(Bytes.MIB)));
        return Cel.and(
                variant.model().aiCores().size() > 1 ? cores : Cel.ANY,
                variant.model().memory().size() > 1 ? size : Cel.ANY);
    }
}
