package io.ascenddra.translation.claim;

import static java.util.Comparator.comparing;

import io.ascenddra.api.Bytes;
import io.ascenddra.api.catalog.Catalog;
import io.ascenddra.api.catalog.Variant;
import io.ascenddra.api.claim.Policy;
import io.ascenddra.api.claim.ShareSize;
import io.ascenddra.api.device.Capacity;
import io.ascenddra.translation.request.ClusterHardware;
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
 * One way to satisfy a {@link VendorRequest}. It covers every model on which the DeviceClass and the capacity are the
 * same.
 *
 * @param shareSize only for a share in the dynamic layout
 * @param policy only for a share
 */
record ClaimAlternative(
        String deviceClass,
        @Nullable ShareSize shareSize,
        @Nullable Policy policy,
        String selector) {
    /**
     * The alternatives in order of preference. Within one rank, vNPUs and shares precede cards, and larger shares
     * precede smaller ones.
     */
    static List<ClaimAlternative> of(VendorRequest request, Catalog catalog, ClusterHardware hardware) {
        List<ClaimAlternative> alternatives = new ArrayList<>();
        int ranks = request.sizes().values().stream().mapToInt(List::size).max().orElseThrow();
        for (int rank = 0; rank < ranks; rank++) {
            Map<ClaimAlternative, Map<String, Set<String>>> tests = new LinkedHashMap<>();
            for (Variant variant : request.sizes().keySet()) {
                Optional<DeviceSize> size = at(rank, request, variant);
                int current = rank;
                boolean wholeModel = Variant.allOf(variant.name(), variant.model()).stream()
                        .allMatch(other -> at(current, request, other).equals(size));
                size.ifPresent(found -> Cel.add(
                        tests.computeIfAbsent(kindOf(found), kind -> new LinkedHashMap<>()),
                        Cel.and(test(found), wholeModel ? Cel.ANY : variantTest(variant, found)),
                        variant.name()));
            }
            tests.entrySet().stream()
                    .map(entry -> entry.getKey()
                            .selecting(
                                    Cel.byModel(entry.getValue(), entry.getKey().modelsOffering(catalog, hardware))))
                    .sorted(comparing((ClaimAlternative one) -> one.deviceClass.equals("ascend-npu"))
                            .thenComparingLong(one -> one.shareSize == null
                                    ? 0
                                    : -one.shareSize.memory().count()))
                    .forEach(alternatives::add);
        }
        return alternatives;
    }

    private ClaimAlternative selecting(String test) {
        return new ClaimAlternative(deviceClass, shareSize, policy, test);
    }

    /** The models that publish devices of this class. A selector that matches all of them needs no model check. */
    private List<String> modelsOffering(Catalog catalog, ClusterHardware hardware) {
        return hardware.everyModel(catalog).stream()
                .filter(model ->
                        policy == null || (catalog.model(model).shares() && !hardware.isUnconfirmed(catalog, model)))
                .toList();
    }

    private static Optional<DeviceSize> at(int rank, VendorRequest request, Variant variant) {
        return request.sizesOn(variant).stream().skip(rank).findFirst();
    }

    private static ClaimAlternative kindOf(DeviceSize size) {
        if (size instanceof DeviceSize.Share share) {
            return new ClaimAlternative("ascend-share", share.size(), share.policy(), Cel.ANY);
        }
        if (size instanceof DeviceSize.FixedShare share) {
            return new ClaimAlternative("ascend-share", null, share.policy(), Cel.ANY);
        }
        return new ClaimAlternative(
                size instanceof DeviceSize.Vnpu ? "ascend-vnpu" : "ascend-npu", null, null, Cel.ANY);
    }

    private static String test(DeviceSize size) {
        if (size instanceof DeviceSize.FixedShare share) {
            return Cel.capacity(Capacity.CORES, "==", share.size().cores());
        }
        return size instanceof DeviceSize.Vnpu vnpu
                ? Cel.oneOf("template", List.of(vnpu.template().name()))
                : Cel.ANY;
    }

    /**
     * Selects a variant by its capacities, because no attribute identifies it. Memory is matched as a range, because
     * chips of one variant differ by a few percent.
     */
    private static String variantTest(Variant variant, DeviceSize size) {
        Bytes memory = variant.usable();
        String cores = Cel.ANY;
        if (size instanceof DeviceSize.Vnpu vnpu) {
            memory = vnpu.template().memoryOf(memory);
            cores = Cel.capacity(Capacity.CORES, "==", variant.percentOf(vnpu.template()));
        } else if (size instanceof DeviceSize.FixedShare share) {
            memory = share.size().memory();
        } else if (size instanceof DeviceSize.Card) {
            cores = Cel.capacity(Capacity.AI_CORES, "==", variant.aiCores());
        }
        String memoryRange = Cel.and(
                Cel.capacity(Capacity.MEMORY, ">", new Bytes(memory.count() * 3 / 4).roundedDownTo(Bytes.MIB)),
                Cel.capacity(Capacity.MEMORY, "<", new Bytes(memory.count() * 5 / 4).roundedDownTo(Bytes.MIB)));
        return Cel.and(
                variant.model().aiCores().size() > 1 ? cores : Cel.ANY,
                variant.model().memory().size() > 1 ? memoryRange : Cel.ANY);
    }
}
