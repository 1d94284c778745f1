package io.ascenddra.controller.slices;

import io.ascenddra.allocation.device.ChipLayout;
import io.ascenddra.allocation.device.NodeLayout;
import io.ascenddra.api.catalog.Splitting;
import io.ascenddra.api.catalog.Template;
import io.ascenddra.api.catalog.Unit;
import io.ascenddra.api.device.DeviceName;
import io.fabric8.kubernetes.api.model.resource.v1.Counter;
import io.fabric8.kubernetes.api.model.resource.v1.CounterSet;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceCounterConsumption;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToIntFunction;

/**
 * The counters by which the scheduler sees that devices overlap. A partition consumes its template's part of its chip's
 * counters; a card or a share consumes them all.
 *
 * <p>The sibling chips of a card that splits as one each have one more. Every partition takes one of its own chip's, and the sibling's card or share takes them
 * all, so a whole chip and a split one exclude each other while two whole or two split ones do not.
 */
final class Counters {
    private static final String SPLITS = "splits";

    private Counters() {}

    static CounterSet of(ChipLayout chip) {
        return new CounterSet(amounts(chip, chip.splitting()::total, Splitting.IDS_PER_CHIP), name(chip.index()));
    }

    static List<DeviceCounterConsumption> consumedBy(DeviceName device, ChipLayout chip, NodeLayout layout) {
        Template template = chip.templateOf(device).orElse(null);
        if (template != null) {
            return List.of(consumption(chip.index(), amounts(chip, unit -> unit.takenBy(template), 1)));
        }
        List<DeviceCounterConsumption> consumed = new ArrayList<>();
        consumed.add(consumption(chip.index(), amounts(chip, chip.splitting()::total, 0)));
        chip.siblings().stream()
                .filter(sibling -> layout.chip(sibling)
                        .filter(found -> !found.counters().isEmpty())
                        .isPresent())
                .forEach(sibling ->
                        consumed.add(consumption(sibling, Map.of(SPLITS, counter(Splitting.IDS_PER_CHIP)))));
        return consumed;
    }

    /** What the chip can never provide. */
    static List<DeviceCounterConsumption> moreThan(ChipLayout chip) {
        return List.of(consumption(
                chip.index(), amounts(chip, unit -> chip.splitting().total(unit) + 1, 0)));
    }

    private static Map<String, Counter> amounts(ChipLayout chip, ToIntFunction<Unit> amount, int splits) {
        Map<String, Counter> amounts = new TreeMap<>();
        chip.counters()
                .forEach(unit -> amounts.put(
                        unit.name().toLowerCase(Locale.ROOT).replace('_', '-'), counter(amount.applyAsInt(unit))));
        if (!chip.siblings().isEmpty() && splits > 0) {
            amounts.put(SPLITS, counter(splits));
        }
        return amounts;
    }

    private static DeviceCounterConsumption consumption(int chip, Map<String, Counter> amounts) {
        DeviceCounterConsumption consumption = new DeviceCounterConsumption();
        consumption.setCounterSet(name(chip));
        consumption.setCounters(amounts);
        return consumption;
    }

    private static Counter counter(int amount) {
        return new Counter(SliceDevices.count(amount));
    }

    private static String name(int chip) {
        return "chip-" + chip;
    }
}
