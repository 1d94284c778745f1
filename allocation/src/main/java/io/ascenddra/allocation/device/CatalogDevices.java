package io.ascenddra.allocation.device;

import io.ascenddra.api.catalog.Catalog;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.node.Chip;
import java.util.List;
import java.util.stream.Stream;

/** The devices of hardware that may join the cluster: one of each kind, for each variant of each model. */
public final class CatalogDevices {
    private CatalogDevices() {}

    /** Only their type, model, template and capacities are valid. The memory is 0 where the catalogue has none. */
    public static List<NodeDevice> of(Catalog catalog) {
        return catalog.models().keySet().stream()
                .flatMap(model -> catalog.variants(model).stream())
                .map(variant -> new Chip(
                        0,
                        variant.name(),
                        "",
                        0,
                        0,
                        0,
                        "",
                        "",
                        null,
                        variant.aiCores(),
                        variant.usable(),
                        null,
                        null,
                        null,
                        null,
                        null,
                        null,
                        null,
                        null))
                .map(chip -> ChipLayout.of(chip, List.of(), null, catalog, true))
                .flatMap(chip -> Stream.concat(
                                chip.devices().stream(),
                                Stream.of(new DeviceName.Spare(0)).filter(spare -> chip.hasShareDevice()))
                        .map(name -> new NodeDevice(name, chip, "")))
                .filter(NodeDevice::isFirstOfItsSize)
                .toList();
    }
}
