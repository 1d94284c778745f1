package io.ascenddra.plugin.metrics;

import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.node.Chip;
import io.ascenddra.api.usage.BillingKey;
import io.ascenddra.api.usage.ChipLoad;
import io.ascenddra.api.usage.DeviceUsage;
import io.ascenddra.api.usage.Metering;
import io.ascenddra.api.usage.NodeUse;
import io.ascenddra.api.usage.ReservedResources;
import io.ascenddra.daemon.MetricFamilies;
import io.ascenddra.plugin.metering.Totals;
import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The series of a node's chips, claims and meter. {@code docs/metrics.md} explains each. */
record NodeMetrics(String node, Supplier<NodeUse> census, Supplier<List<Totals.Series>> meter)
        implements MultiCollector {
    @Override
    public MetricSnapshots collect() {
        NodeUse use = census.get();
        MetricSnapshots.Builder all = MetricSnapshots.builder();
        chips(new MetricFamilies<>(all, use.chips(), load -> labels(load.chip())));
        claims(new MetricFamilies<>(all, use.tenants(), tenant -> labels(tenant, use)));
        new MetricFamilies<>(all, meter.get(), this::labels)
                .counter(
                        Metering.CORE_SECONDS,
                        "Reserved cores times seconds; a chip has 100 cores.",
                        sum -> sum.coreMillis() / 1e3)
                .counter(Metering.GIB_SECONDS, "Reserved GiB times seconds.", sum -> sum.mibMillis() / 1024e3);
        return all.build();
    }

    private static void chips(MetricFamilies<ChipLoad> chips) {
        chips.gauge(
                        "ascend_dra_chip_healthy",
                        "0 while a fault keeps the chip from being offered.",
                        load -> load.chip().fault() == null ? 1 : 0)
                .gauge(
                        "ascend_dra_chip_utilization_ratio",
                        "How busy the AI cores are.",
                        load -> load.use().cores() == null ? null : load.use().cores() / 100)
                .gauge(
                        "ascend_dra_chip_memory_used_bytes",
                        "With what the chip keeps for itself.",
                        ChipLoad::rawMemoryUsed)
                .gauge("ascend_dra_chip_memory_size_bytes", "As the HDK reports it.", ChipLoad::rawMemoryTotal)
                .gauge(
                        "ascend_dra_chip_memory_allocatable_bytes",
                        "What claims can have.",
                        load -> load.chip().memory().count())
                .gauge("ascend_dra_chip_temperature_celsius", "Of the chip.", ChipLoad::celsius)
                .gauge("ascend_dra_chip_power_watts", "Of the chip; on a 310P, of its card.", ChipLoad::watts);
    }

    private static void claims(MetricFamilies<DeviceUsage> claims) {
        claims.gauge(
                        "ascend_dra_claim_cores_bought",
                        "In percent of the chip.",
                        tenant -> tenant.purchase().cores())
                .gauge(
                        "ascend_dra_claim_cores_used",
                        "In percent of the chip, lately.",
                        tenant -> tenant.use().cores())
                .gauge(
                        "ascend_dra_claim_memory_bought_bytes",
                        "What it may allocate.",
                        tenant -> tenant.purchase().memory().count())
                .gauge(
                        "ascend_dra_claim_memory_used_bytes",
                        "What it has allocated.",
                        tenant -> tenant.use().memory())
                .counter(
                        "ascend_dra_claim_busy_seconds_total",
                        "For which a share's processes held the chip.",
                        tally(DeviceUsage.Tally::heldSeconds))
                .counter(
                        "ascend_dra_claim_throttled_seconds_total",
                        "For which a share's processes waited for a turn.",
                        tally(DeviceUsage.Tally::throttledSeconds))
                .counter(
                        "ascend_dra_claim_refused_allocations_total",
                        "Beyond a share's quota.",
                        tally(DeviceUsage.Tally::refusals));
    }

    private static Function<DeviceUsage, @Nullable Number> tally(Function<DeviceUsage.Tally, Number> figure) {
        return tenant -> tenant.tally() == null ? null : figure.apply(tenant.tally());
    }

    private Labels labels(Chip chip) {
        return Labels.of(
                "node",
                node,
                "chip",
                Integer.toString(chip.index()),
                "model",
                chip.model(),
                "uuid",
                chip.uuid(),
                "pci_bus_id",
                chip.pciBusId());
    }

    private Labels labels(DeviceUsage tenant, NodeUse use) {
        ReservedResources bought = tenant.purchase();
        Labels ofChip = use.chips().stream()
                .filter(load -> load.chip().index() == tenant.chip())
                .map(load -> labels(load.chip()))
                .findFirst()
                .orElse(Labels.of("node", node, "chip", Integer.toString(tenant.chip()), "model", bought.model()));
        return ofChip.merge(Labels.builder()
                .label("namespace", tenant.namespace())
                .label("pod", tenant.pod())
                .label("pod_uid", tenant.podUid())
                .label("container", String.join(",", bought.containers()))
                .label("claim", tenant.claim())
                .label("request", tenant.request())
                .label("device", tenant.device())
                .label(
                        "type",
                        DeviceName.parse(tenant.device())
                                .map(name -> name.type().toString())
                                .orElse(""))
                .label("class", bought.deviceClass())
                .label("policy", bought.policy())
                .build());
    }

    private Labels labels(Totals.Series sum) {
        BillingKey item = sum.item();
        return Labels.of(
                Metering.LABELS,
                List.of(
                        node,
                        item.namespace(),
                        item.deviceClass(),
                        item.model(),
                        item.policy(),
                        Long.toString(sum.since() / 1000)));
    }
}
