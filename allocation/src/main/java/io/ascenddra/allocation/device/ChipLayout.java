package io.ascenddra.allocation.device;

import io.ascenddra.api.Bytes;
import io.ascenddra.api.catalog.Catalog;
import io.ascenddra.api.catalog.Model;
import io.ascenddra.api.catalog.Splitting;
import io.ascenddra.api.catalog.Template;
import io.ascenddra.api.catalog.Unit;
import io.ascenddra.api.claim.ShareSize;
import io.ascenddra.api.device.Capacity;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.node.Chip;
import io.ascenddra.api.settings.FixedChips;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The devices that stand for one chip, whether or not they are allocatable now.
 *
 * @param devices its card first
 * @param counters the counters that keep its devices from being allocated together; none where all of them may be
 * @param siblings the chips that are split or whole together with it
 * @param shareCores those that its share device offers
 */
public record ChipLayout(
        Chip chip,
        Splitting splitting,
        @Nullable FixedChips fixed,
        List<DeviceName> devices,
        Set<Unit> counters,
        List<Integer> siblings,
        int shareCores) {

    /** The API server takes a share's range of sizes only if it has two steps. */
    private static final Bytes LEAST_TO_SHARE = Bytes.mib(2048);

    /** Cached, because the same few models are looked up for every chip of every node. */
    private static final Map<Splitting, Set<Unit>> DECIDING_UNITS = new ConcurrentHashMap<>();

    /** {@code others} are all the chips of its node. */
    static ChipLayout of(Chip chip, List<Chip> others, @Nullable FixedChips fixed, Catalog catalog, boolean dynamic) {
        Splitting splitting = chip.splitting(catalog);
        List<DeviceName> devices = new ArrayList<>(List.of(new DeviceName.Card(chip.index())));
        if (fixed != null) {
            addFixed(devices, chip, splitting, fixed);
        } else if (dynamic) {
            splitting.templates().forEach(template -> addPlaces(devices, chip, template, splitting.mostOf(template)));
            if (splitting.model().shares() && chip.memory().compareTo(LEAST_TO_SHARE) >= 0) {
                devices.add(new DeviceName.Share(chip.index()));
            }
        }
        Set<Unit> counters = fixed != null || devices.size() == 1
                ? Set.of()
                : DECIDING_UNITS.computeIfAbsent(splitting, Splitting::decidingUnits);
        List<Integer> siblings = chip.tiedBy(Model.Trait.CARD_SPLITS_AS_ONE, others, catalog).stream()
                .map(Chip::index)
                .toList();
        return new ChipLayout(
                chip, splitting, fixed, List.copyOf(devices), counters, siblings, Capacity.CORES_PER_CHIP);
    }

    ChipLayout offering(int cores) {
        return hasShareDevice() ? new ChipLayout(chip, splitting, fixed, devices, counters, siblings, cores) : this;
    }

    /** Adds nothing for an entry that this model does not support. */
    private static void addFixed(List<DeviceName> devices, Chip chip, Splitting splitting, FixedChips fixed) {
        if (fixed.shares() != null && splitting.model().shares()) {
            IntStream.range(0, fixed.shares())
                    .forEach(place -> devices.add(new DeviceName.FixedShare(chip.index(), place)));
        }
        if (splitting.fitsByName(fixed.templates())) {
            splitting
                    .templates()
                    .forEach(template -> addPlaces(
                            devices, chip, template, Collections.frequency(fixed.templates(), template.name())));
        }
    }

    private static void addPlaces(List<DeviceName> devices, Chip chip, Template template, int count) {
        IntStream.range(0, count)
                .forEach(place -> devices.add(new DeviceName.Partition(chip.index(), template.name(), place)));
    }

    public int index() {
        return chip.index();
    }

    public boolean hasShareDevice() {
        return devices.contains(new DeviceName.Share(index()));
    }

    /** Empty for any device but a partition. */
    public Optional<Template> templateOf(DeviceName device) {
        return device instanceof DeviceName.Partition partition
                ? splitting.model().templates().stream()
                        .filter(template -> template.name().equals(partition.template()))
                        .findFirst()
                : Optional.empty();
    }

    public Optional<ShareSize> fixedSize() {
        return Optional.ofNullable(fixed).flatMap(entry -> entry.shareSizeOn(chip));
    }

    /** Includes the one that ties it to its sibling chip. */
    int counterCount() {
        return counters.isEmpty() ? 0 : counters.size() + siblings.size();
    }
}
