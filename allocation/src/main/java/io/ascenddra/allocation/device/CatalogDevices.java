package io.ascenddra.allocation.device;

import io.ascenddra.api.catalog.Catalog;
import io.ascenddra.api.node.Chip;
import java.util.List;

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
                .flatMap(chip -> chip.devices().stream().map(name -> new NodeDevice(name, chip, "")))
                .filter(NodeDevice::isFirstOfItsSize)
                .toList();
    }
}
