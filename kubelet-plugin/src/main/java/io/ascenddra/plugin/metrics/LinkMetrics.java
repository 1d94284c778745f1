package io.ascenddra.plugin.metrics;

import io.ascenddra.api.node.Chip;
import io.ascenddra.daemon.MetricFamilies;
import io.ascenddra.hdk.Links;
import io.ascenddra.hdk.Sensors;
import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.Supplier;

/** The Prometheus series for links, memory errors and fault history. {@code docs/reference/metrics.md} explains each. */
record LinkMetrics(String node, Supplier<List<Chip>> chips, IntPredicate isolated, LinkSampler sampler)
        implements MultiCollector {
    @Override
    public MetricSnapshots collect() {
        MetricSnapshots.Builder all = MetricSnapshots.builder();
        List<Chip> current = chips.get();
        new MetricFamilies<>(all, current, chip -> NodeMetrics.labels(node, chip))
                .gauge(
                        "ascend_dra_chip_isolated",
                        "1 while the chip is withheld until an operator clears its fault history.",
                        chip -> isolated.test(chip.index()) ? 1 : 0)
                .gauge(
                        "ascend_dra_chip_link_broken",
                        "1 while a broken link keeps the chip from pods with several chips.",
                        chip -> chip.brokenLink() == null ? 0 : 1);
        families(all, current, chip -> sampler.of(chip).states(), (labels, link) -> withLink(labels, link.kind()))
                .gauge(
                        "ascend_dra_link_state",
                        "2 if the link is up, 1 if only some ports are, 0 if it is down.",
                        link -> switch (link.getValue().state()) {
                            case UP -> 2;
                            case DEGRADED -> 1;
                            case DOWN -> 0;
                        });
        families(all, current, sampler::bandwidthOf, (labels, link) -> withLink(labels, link.kind()))
                .gauge(
                        "ascend_dra_link_sent_bytes_per_second",
                        "Bandwidth sent in the latest sample.",
                        link -> link.getValue().sentBytesPerSecond())
                .gauge(
                        "ascend_dra_link_received_bytes_per_second",
                        "Bandwidth received in the latest sample.",
                        link -> link.getValue().receivedBytesPerSecond());
        hccs(families(all, current, chip -> sampler.of(chip).hccs().stream().toList(), (labels, counters) -> labels));
        roce(families(all, current, chip -> sampler.of(chip).roce().stream().toList(), (labels, counters) -> labels));
        ecc(families(all, current, chip -> sampler.of(chip).ecc().stream().toList(), (labels, counters) -> labels));
        return all.build();
    }

    private static void hccs(MetricFamilies<Map.Entry<Labels, Links.HccsCounters>> chips) {
        chips.counter(
                        "ascend_dra_hccs_sent_packets_total",
                        "Packets sent on all HCCS ports.",
                        chip -> chip.getValue().sentPackets())
                .counter(
                        "ascend_dra_hccs_received_packets_total",
                        "Packets received on all HCCS ports.",
                        chip -> chip.getValue().receivedPackets())
                .counter(
                        "ascend_dra_hccs_crc_errors_total",
                        "CRC errors on all HCCS ports.",
                        chip -> chip.getValue().crcErrors())
                .counter(
                        "ascend_dra_hccs_retries_total",
                        "Retries on all HCCS ports.",
                        chip -> chip.getValue().retries());
    }

    private static void roce(MetricFamilies<Map.Entry<Labels, Links.RoceCounters>> chips) {
        chips.counter(
                        "ascend_dra_roce_sent_bytes_total",
                        "Bytes sent on the chip's network port.",
                        chip -> chip.getValue().sentBytes())
                .counter(
                        "ascend_dra_roce_received_bytes_total",
                        "Bytes received on the chip's network port.",
                        chip -> chip.getValue().receivedBytes())
                .counter(
                        "ascend_dra_roce_fcs_errors_total",
                        "Frames received with a bad checksum.",
                        chip -> chip.getValue().fcsErrors())
                .counter(
                        "ascend_dra_roce_send_errors_total",
                        "RoCE packets that failed to be sent.",
                        chip -> chip.getValue().sendErrors())
                .counter(
                        "ascend_dra_roce_receive_errors_total",
                        "RoCE packets received with an error.",
                        chip -> chip.getValue().receiveErrors())
                .counter(
                        "ascend_dra_roce_retries_total",
                        "RoCE packets that were sent again.",
                        chip -> chip.getValue().retries())
                .counter(
                        "ascend_dra_roce_sent_pauses_total",
                        "PFC frames sent.",
                        chip -> chip.getValue().sentPauses())
                .counter(
                        "ascend_dra_roce_received_pauses_total",
                        "PFC frames received.",
                        chip -> chip.getValue().receivedPauses())
                .counter(
                        "ascend_dra_roce_received_cnps_total",
                        "Congestion notifications received.",
                        chip -> chip.getValue().receivedCnps());
    }

    /** The lifetime counts, so that a reset hides no error from a rate. */
    private static void ecc(MetricFamilies<Map.Entry<Labels, Sensors.Ecc>> chips) {
        chips.counter(
                        "ascend_dra_hbm_single_bit_errors_total",
                        "Corrected HBM errors in the chip's life.",
                        chip -> chip.getValue().lifetimeSingleBit())
                .counter(
                        "ascend_dra_hbm_double_bit_errors_total",
                        "Uncorrectable HBM errors in the chip's life.",
                        chip -> chip.getValue().lifetimeDoubleBit())
                .gauge(
                        "ascend_dra_hbm_isolated_pages",
                        "HBM pages that the chip has taken out of use.",
                        chip -> chip.getValue().isolatedPages());
    }

    private <T> MetricFamilies<Map.Entry<Labels, T>> families(
            MetricSnapshots.Builder all,
            List<Chip> current,
            Function<Chip, Collection<T>> readings,
            BiFunction<Labels, T, Labels> labels) {
        return new MetricFamilies<>(
                all,
                current.stream()
                        .flatMap(chip -> readings.apply(chip).stream()
                                .map(reading ->
                                        Map.entry(labels.apply(NodeMetrics.labels(node, chip), reading), reading)))
                        .toList(),
                Map.Entry::getKey);
    }

    private static Labels withLink(Labels ofChip, Links.Kind kind) {
        return ofChip.add("link", kind.name().toLowerCase(Locale.ROOT));
    }
}
