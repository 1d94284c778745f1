package io.ascenddra.cli.top;

import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.node.Chip;
import io.ascenddra.api.node.NodeReport;
import io.ascenddra.api.usage.ChipLoad;
import io.ascenddra.api.usage.DeviceUsage;
import io.ascenddra.api.usage.NodeUse;
import io.ascenddra.api.usage.ReservedResources;
import io.ascenddra.api.usage.Use;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A node as {@code top} shows it, which is also its JSON. Cores are in percent of a chip, and memory is in bytes.
 *
 * @param problem why it offers nothing, or less than it has
 */
record NodeRow(
        String name,
        String model,
        Level cores,
        Level memory,
        @Nullable String problem,
        List<ChipRow> chips) {
    record ChipRow(
            int index,
            Level cores,
            Level memory,
            @Nullable Integer celsius,
            @Nullable Double watts,
            @Nullable String fault,
            List<TenantRow> tenants) {

        ChipRow onlyFor(String namespace) {
            List<TenantRow> own = tenants.stream()
                    .filter(tenant -> tenant.namespace.equals(namespace))
                    .toList();
            return new ChipRow(index, cores, memory, celsius, watts, fault, own);
        }
    }

    /** The kind is {@code card}, a vNPU's template or a share's policy. */
    record TenantRow(
            String namespace,
            String pod,
            List<String> containers,
            String claim,
            String kind,
            Level cores,
            Level memory,
            DeviceUsage.@Nullable Tally tally) {}

    static NodeRow of(String name, NodeReport report, NodeUse use) {
        List<ChipRow> chips =
                report.chips().stream().map(chip -> chip(chip, use)).toList();
        return new NodeRow(
                name,
                report.summary().model(),
                Level.sum(chips.stream().map(ChipRow::cores).toList()),
                Level.sum(chips.stream().map(ChipRow::memory).toList()),
                report.message(),
                chips);
    }

    /** With only the chips on which the namespace has a claim; empty if it has none. */
    Optional<NodeRow> usedBy(String namespace) {
        List<ChipRow> used = chips.stream()
                .map(chip -> chip.onlyFor(namespace))
                .filter(chip -> !chip.tenants.isEmpty())
                .toList();
        return used.isEmpty() ? Optional.empty() : Optional.of(new NodeRow(name, model, cores, memory, problem, used));
    }

    private static ChipRow chip(Chip chip, NodeUse node) {
        List<TenantRow> tenants = node.tenants().stream()
                .filter(tenant -> tenant.chip() == chip.index())
                .map(tenant -> tenant(tenant, chip))
                .toList();
        ChipLoad load = node.chips().stream()
                .filter(found -> found.chip().index() == chip.index())
                .findFirst()
                .orElse(new ChipLoad(chip, Use.UNKNOWN, null, null, null, null));
        return new ChipRow(
                chip.index(),
                new Level(
                        load.use().cores(),
                        tenants.stream()
                                .mapToLong(tenant -> tenant.cores.bought())
                                .sum(),
                        100),
                memory(
                        load.use(),
                        tenants.stream()
                                .mapToLong(tenant -> tenant.memory.bought())
                                .sum(),
                        chip),
                load.celsius(),
                load.watts(),
                chip.fault(),
                tenants);
    }

    private static TenantRow tenant(DeviceUsage tenant, Chip chip) {
        ReservedResources bought = tenant.purchase();
        String kind = DeviceName.parse(tenant.device()).orElse(null) instanceof DeviceName.Partition partition
                ? partition.template()
                : bought.policy();
        return new TenantRow(
                tenant.namespace(),
                tenant.pod(),
                bought.containers(),
                tenant.claim(),
                kind.isEmpty() ? "card" : kind,
                new Level(tenant.use().cores(), bought.cores(), 100),
                memory(tenant.use(), bought.memory().count(), chip),
                tenant.tally());
    }

    private static Level memory(Use use, long bought, Chip chip) {
        return new Level(
                use.memory() == null ? null : use.memory().doubleValue(),
                bought,
                chip.memory().count());
    }
}
