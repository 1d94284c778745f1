package io.ascenddra.plugin.metrics;

import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.node.Chip;
import io.ascenddra.api.node.SpareOffer;
import io.ascenddra.api.usage.BillingKey;
import io.ascenddra.api.usage.ChipLoad;
import io.ascenddra.api.usage.DeviceUsage;
import io.ascenddra.api.usage.Metering;
import io.ascenddra.api.usage.NodeUse;
import io.ascenddra.api.usage.ReservedResources;
import io.ascenddra.daemon.MetricFamilies;
import io.ascenddra.plugin.metering.Series;
import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The Prometheus series for a node's chips, claims and meter. {@code docs/reference/metrics.md} explains each. */
record NodeMetrics(
        String node,
        Supplier<NodeUse> usage,
        Supplier<List<Series>> meter,
        Supplier<Map<RefusalReporter.Tenant, Instant>> refusals,
        Supplier<List<SpareOffer>> offers)
        implements MultiCollector {
    @Override
    public MetricSnapshots collect() {
        NodeUse use = usage.get();
        MetricSnapshots.Builder all = MetricSnapshots.builder();
        chips(new MetricFamilies<>(all, use.chips(), load -> labels(node, load.chip())));
        lending(all, use);
        claims(new MetricFamilies<>(all, use.tenants(), device -> labels(device, use)));
        new MetricFamilies<>(all, meter.get(), this::labels)
                .counter(
                        Metering.CORE_SECONDS,
                        "Reserved cores times seconds; a chip has 100 cores.",
                        sum -> sum.coreMillis() / 1e3)
                .counter(Metering.GIB_SECONDS, "Reserved GiB times seconds.", sum -> sum.mibMillis() / 1024e3);
        new MetricFamilies<>(all, refusals.get().entrySet(), refusal -> labels(refusal.getKey()))
                .gauge(
                        "ascend_dra_claim_last_refusal_timestamp_seconds",
                        "When a share last refused an allocation or a process. It stays for 15 minutes, even if the claim ends.",
                        refusal -> refusal.getValue().getEpochSecond());
        return all.build();
    }

    private static void chips(MetricFamilies<ChipLoad> chips) {
        chips.gauge(
                        "ascend_dra_chip_healthy",
                        "1 if the chip is healthy, 0 if a fault keeps it from being allocatable.",
                        load -> load.chip().fault() == null ? 1 : 0)
                .gauge(
                        "ascend_dra_chip_utilization_ratio",
                        "Utilization of the chip's AI cores, from 0 to 1.",
                        load -> load.use().cores() == null ? null : load.use().cores() / 100)
                .gauge(
                        "ascend_dra_chip_memory_used_bytes",
                        "Used memory, including what the chip reserves for itself.",
                        ChipLoad::rawMemoryUsed)
                .gauge(
                        "ascend_dra_chip_memory_size_bytes",
                        "Total memory, as the HDK reports it.",
                        ChipLoad::rawMemoryTotal)
                .gauge(
                        "ascend_dra_chip_memory_allocatable_bytes",
                        "Memory that claims can request.",
                        load -> load.chip().memory().count())
                .gauge("ascend_dra_chip_temperature_celsius", "Temperature of the chip.", ChipLoad::celsius)
                .gauge(
                        "ascend_dra_chip_power_watts",
                        "Power draw of the chip; on a 310P, of its card.",
                        ChipLoad::watts);
    }

    private void lending(MetricSnapshots.Builder all, NodeUse use) {
        Map<Integer, Long> offered = new HashMap<>();
        offers.get().forEach(offer -> offered.put(offer.chip(), offer.memory().count()));
        // Borrowers can outlast the setting that turned lending on.
        List<Chip> lenders = use.chips().stream()
                .map(ChipLoad::chip)
                .filter(chip -> offered.containsKey(chip.index()) || use.lentBy(chip.index()) > 0)
                .toList();
        new MetricFamilies<>(all, lenders, chip -> labels(node, chip))
                .gauge(
                        "ascend_dra_chip_spare_offered_bytes",
                        "Memory that the chip can lend in all, including what it has lent.",
                        chip -> offered.getOrDefault(chip.index(), 0L))
                .gauge(
                        "ascend_dra_chip_spare_lent_bytes",
                        "Memory that the chip's borrowers requested.",
                        chip -> use.lentBy(chip.index()));
    }

    private static void claims(MetricFamilies<DeviceUsage> claims) {
        claims.gauge(
                        "ascend_dra_claim_cores_bought",
                        "Cores that the claim requested, in percent of the chip.",
                        device -> device.borrows() ? null : device.purchase().cores())
                .gauge(
                        "ascend_dra_claim_cores_used",
                        "Cores that the claim used in the latest sample, in percent of the chip.",
                        device -> device.use().cores())
                .gauge(
                        "ascend_dra_claim_memory_bought_bytes",
                        "Memory that the claim requested.",
                        device -> device.borrows()
                                ? null
                                : device.purchase().memory().count())
                .gauge(
                        "ascend_dra_claim_memory_borrowed_bytes",
                        "Spare memory that the claim requested.",
                        device -> device.borrows() ? device.purchase().memory().count() : null)
                .gauge(
                        "ascend_dra_claim_memory_used_bytes",
                        "Memory that the claim's processes use.",
                        device -> device.use().memory())
                .counter(
                        "ascend_dra_claim_busy_seconds_total",
                        "Time that a share's processes held the chip.",
                        tally(DeviceUsage.Tally::heldSeconds))
                .counter(
                        "ascend_dra_claim_throttled_seconds_total",
                        "Time that a share's processes waited for the chip.",
                        tally(DeviceUsage.Tally::throttledSeconds))
                .counter(
                        "ascend_dra_claim_refused_allocations_total",
                        "Allocations and processes refused because they exceeded a share's limits.",
                        tally(DeviceUsage.Tally::refusals));
    }

    private static Function<DeviceUsage, @Nullable Number> tally(Function<DeviceUsage.Tally, Number> figure) {
        return device -> device.tally() == null ? null : figure.apply(device.tally());
    }

    static Labels labels(String node, Chip chip) {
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

    private Labels labels(DeviceUsage device, NodeUse use) {
        ReservedResources reserved = device.purchase();
        Labels ofChip = use.chips().stream()
                .filter(load -> load.chip().index() == device.chip())
                .map(load -> labels(node, load.chip()))
                .findFirst()
                .orElse(Labels.of("node", node, "chip", Integer.toString(device.chip()), "model", reserved.model()));
        return ofChip.merge(Labels.builder()
                .label("namespace", device.namespace())
                .label(Metering.TENANT, device.namespace())
                .label("pod", device.pod())
                .label("pod_uid", device.podUid())
                .label("container", String.join(",", reserved.containers()))
                .label("claim", device.claim())
                .label("request", device.request())
                .label("device", device.device())
                .label(
                        "type",
                        DeviceName.parse(device.device())
                                .map(name -> name.type().toString())
                                .orElse(""))
                .label("class", reserved.deviceClass())
                .label("policy", reserved.policy())
                .build());
    }

    private Labels labels(RefusalReporter.Tenant tenant) {
        return Labels.of(
                "node",
                node,
                "namespace",
                tenant.namespace(),
                Metering.TENANT,
                tenant.namespace(),
                "pod",
                tenant.pod(),
                "claim",
                tenant.claim(),
                "type",
                tenant.type().toString());
    }

    private Labels labels(Series sum) {
        BillingKey key = sum.key();
        return Labels.of(
                        Metering.LABELS,
                        List.of(
                                node,
                                key.namespace(),
                                key.deviceClass(),
                                key.model(),
                                key.policy(),
                                Long.toString(sum.since() / 1000)))
                .add(Metering.TENANT, key.namespace())
                .add(Metering.RECORDED, Boolean.toString(sum.recorded()));
    }
}
