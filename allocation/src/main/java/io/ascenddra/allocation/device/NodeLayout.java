package io.ascenddra.allocation.device;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;

import com.google.common.collect.Lists;
import io.ascenddra.api.Digest;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.device.DeviceType;
import io.ascenddra.api.node.Chip;
import io.ascenddra.api.settings.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * All of a node's devices, in pools. A pool is as large as one slice of Kubernetes 1.34 on every version, so that no
 * allocated device changes its pool when the cluster is upgraded.
 *
 * @param evicts whether the pods of a broken chip are evicted
 * @param sparePools those of the spare devices, which are in no other; none while lending is off
 */
public record NodeLayout(
        String node,
        String driverVersion,
        boolean evicts,
        ClusterFeatures features,
        List<Pool> pools,
        List<Pool> sparePools) {
    private static final int DEVICES_PER_POOL = 128;
    private static final int COUNTERS_PER_POOL = 32;
    private static final int CONSUMED_COUNTERS_PER_POOL = 1024;
    private static final int CHIPS_PER_SPARE_POOL = 32;
    private static final int LONGEST_STEM = 200;

    /** {@code stem} is the prefix of its slices' names. */
    public record Pool(String name, String stem, List<ChipLayout> chips) {}

    public static NodeLayout of(NodeState node, Settings settings, ClusterFeatures features) {
        List<ChipLayout> chips = node.report().chips().stream()
                .sorted(comparingInt(Chip::index))
                .map(chip -> ChipLayout.of(
                                chip,
                                node.report().chips(),
                                settings.fixed(node.name(), chip.index()).orElse(null),
                                settings.catalog(),
                                features.dynamic())
                        .offering(settings.coresOnOffer(node.name(), chip.index())))
                .toList();
        String stem = shortened(node.name());
        List<Pool> pools = new ArrayList<>();
        for (List<ChipLayout> group : pack(chips, NodeLayout::fitsOnePool)) {
            pools.add(new Pool(poolPrefix(node.name()) + pools.size(), stem + "-ascend-dra-" + pools.size(), group));
        }
        List<ChipLayout> lenders = chips.stream()
                .filter(chip -> settings.spare().enabled()
                        && features.dynamic()
                        && chip.splitting().model().shares())
                .toList();
        // These names sort last, so a scheduler that tries pools in order reaches them only when no other device fits.
        List<Pool> sparePools = new ArrayList<>();
        for (List<ChipLayout> group : Lists.partition(lenders, CHIPS_PER_SPARE_POOL)) {
            String suffix = "spare-" + sparePools.size();
            sparePools.add(new Pool(poolPrefix(node.name()) + suffix, stem + "-ascend-dra-" + suffix, group));
        }
        return new NodeLayout(
                node.name(),
                requireNonNullElse(node.report().driverVersion(), ""),
                settings.health().evict(),
                features,
                pools,
                sparePools);
    }

    /** A pool never has the bare name of its node: some schedulers cache counters by pool name across drivers. */
    static String poolPrefix(String node) {
        return shortened(node) + "/npu-";
    }

    /** Fills one group after another, in order, and never separates sibling chips. */
    public static List<List<ChipLayout>> pack(List<ChipLayout> chips, Predicate<List<ChipLayout>> fits) {
        Map<Integer, List<ChipLayout>> cards = chips.stream()
                .collect(groupingBy(
                        chip -> chip.siblings().stream().reduce(chip.index(), Math::min),
                        TreeMap::new,
                        Collectors.toList()));
        List<List<ChipLayout>> groups = new ArrayList<>();
        List<ChipLayout> open = List.of();
        for (List<ChipLayout> card : cards.values()) {
            List<ChipLayout> larger =
                    Stream.concat(open.stream(), card.stream()).toList();
            if (open.isEmpty() || fits.test(larger)) {
                open = larger;
            } else {
                groups.add(open);
                open = card;
            }
        }
        if (!open.isEmpty()) {
            groups.add(open);
        }
        return groups;
    }

    private static int deviceCount(List<ChipLayout> chips) {
        return chips.stream().mapToInt(chip -> chip.devices().size()).sum();
    }

    public List<ChipLayout> chips() {
        return pools.stream().flatMap(pool -> pool.chips().stream()).toList();
    }

    public Optional<ChipLayout> chip(int index) {
        return chips().stream().filter(chip -> chip.index() == index).findFirst();
    }

    public Stream<NodeDevice> devices(ChipLayout chip, DeviceType type) {
        return namesOn(chip, type).stream()
                .filter(name -> name.type() == type)
                .map(name -> new NodeDevice(name, chip, driverVersion));
    }

    public Optional<NodeDevice> device(DeviceName name) {
        return chip(name.chip())
                .filter(chip -> namesOn(chip, name.type()).contains(name))
                .map(chip -> new NodeDevice(name, chip, driverVersion));
    }

    public boolean lists(String pool, DeviceName device) {
        return poolsOf(device.type()).stream()
                .filter(found -> found.name().equals(pool))
                .flatMap(found -> found.chips().stream())
                .anyMatch(chip -> namesOn(chip, device.type()).contains(device));
    }

    public List<Pool> poolsOf(DeviceType type) {
        return type == DeviceType.SPARE ? sparePools : pools;
    }

    /** The chip's devices in the pools of this type. */
    private List<DeviceName> namesOn(ChipLayout chip, DeviceType type) {
        if (type != DeviceType.SPARE) {
            return chip.devices();
        }
        return !sparePools.isEmpty() && chip.splitting().model().shares()
                ? List.of(new DeviceName.Spare(chip.index()))
                : List.of();
    }

    private static boolean fitsOnePool(List<ChipLayout> chips) {
        return deviceCount(chips) <= DEVICES_PER_POOL
                && chips.stream().mapToInt(ChipLayout::counterCount).sum() <= COUNTERS_PER_POOL
                && chips.stream()
                                .mapToInt(chip ->
                                        chip.counterCount() * chip.devices().size())
                                .sum()
                        <= CONSUMED_COUNTERS_PER_POOL;
    }

    private static String shortened(String node) {
        return node.length() <= LONGEST_STEM ? node : node.substring(0, LONGEST_STEM) + Digest.of(node.getBytes(UTF_8));
    }
}
