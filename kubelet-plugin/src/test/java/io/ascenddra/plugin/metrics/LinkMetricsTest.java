package io.ascenddra.plugin.metrics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.ascenddra.daemon.ControlLoop;
import io.ascenddra.plugin.TestClaim;
import io.ascenddra.plugin.TestNode;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.DataPointSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LinkMetricsTest {
    @TempDir
    Path folder;

    private TestNode node;
    private LinkSampler sampler;
    private Instant now = Instant.ofEpochSecond(1000);

    @BeforeEach
    void start() throws IOException {
        node = new TestNode(folder, "2x910B4");
        sampler = new LinkSampler(node.hardware.hdk(), node.monitor()::chips, () -> now);
    }

    @AfterEach
    void stop() throws IOException {
        node.close();
    }

    /** Chip 1's series, by name and link. */
    private Map<String, Double> scrape() {
        Map<String, Double> values = new TreeMap<>();
        for (MetricSnapshot metric :
                new LinkMetrics("node-1", node.monitor()::chips, node.monitor()::isIsolated, sampler).collect()) {
            for (DataPointSnapshot point : metric.getDataPoints()) {
                if ("1".equals(point.getLabels().get("chip"))) {
                    String name = metric.getMetadata().getName().replace("ascend_dra_", "") + " "
                            + Objects.toString(point.getLabels().get("link"), "");
                    values.put(
                            name.strip(),
                            point instanceof GaugeDataPointSnapshot gauge
                                    ? gauge.getValue()
                                    : ((CounterDataPointSnapshot) point).getValue());
                }
            }
        }
        return values;
    }

    @Test
    void eachReadingHasItsSeriesUntilItIsTooOld() {
        List<String> counters = List.of(
                "hccs-sent",
                "hccs-received",
                "hccs-crc-errors",
                "hccs-retries",
                "roce-sent",
                "roce-received",
                "roce-fcs-errors",
                "roce-retries",
                "roce-cnps",
                "ecc-single",
                "ecc-double");
        counters.forEach(name ->
                node.host.run("count --chip 1 --counter %s --add %d".formatted(name, 11 + counters.indexOf(name))));
        node.host.run("link --chip 1 --kind hccs --state down");
        node.host.run("link --chip 1 --kind roce --state up --mb-per-second 40");
        node.monitor().pollLinks(() -> {});
        sampler.sampleCounters(() -> {});
        sampler.sampleBandwidth();

        assertThat(scrape())
                .containsEntry("hccs_sent_packets", 11.0)
                .containsEntry("hccs_received_packets", 12.0)
                .containsEntry("hccs_crc_errors", 13.0)
                .containsEntry("hccs_retries", 14.0)
                .containsEntry("roce_sent_bytes", 15.0)
                .containsEntry("roce_received_bytes", 16.0)
                .containsEntry("roce_fcs_errors", 17.0)
                .containsEntry("roce_retries", 18.0)
                .containsEntry("roce_received_cnps", 19.0)
                .containsEntry("hbm_single_bit_errors", 20.0)
                .containsEntry("hbm_double_bit_errors", 21.0)
                .containsEntry("link_state hccs", 0.0)
                .containsEntry("link_state roce", 2.0)
                .containsEntry("link_sent_bytes_per_second roce", 40e6);

        now = now.plusSeconds(90);
        assertThat(scrape()).isEqualTo(Map.of("chip_isolated", 0.0, "chip_link_broken", 1.0));
    }

    @Test
    void aReadingThatFailsDropsOnlyItsOwnSeries() {
        node.host.run("fail --call dcmi_get_netdev_pkt_stats_info --code -8005 --times 100");
        sampler.sampleCounters(() -> {});

        assertThat(scrape())
                .containsKeys("hccs_crc_errors", "hbm_single_bit_errors")
                .doesNotContainKey("roce_retries");
    }

    @Test
    void aBandwidthSampleThatNeverEndsHoldsUpNoPrepareFaultPollOrCounter() {
        node.host.run("delay --call dcmi_get_hccs_link_bandwidth_info --ms 3600000");
        List<ControlLoop> loops = new ArrayList<>();
        try {
            sampler.start(name -> {
                loops.add(new ControlLoop(name));
                return loops.get(loops.size() - 1);
            });
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> !samplingProcesses().isEmpty());

            node.prepare(TestClaim.of("a", "vnpu-0-vir05-1c-8g-0"));
            node.host.run("health --chip 1 --level 2 --no-event");
            assertThat(node.report().chips().get(1).fault()).contains("8C204E00");
            await().atMost(Duration.ofMinutes(1)).until(() -> scrape().containsKey("hccs_crc_errors"));
            assertThat(samplingProcesses()).hasSize(1);
        } finally {
            loops.forEach(ControlLoop::close);
            samplingProcesses().forEach(ProcessHandle::destroyForcibly);
        }
    }

    private List<ProcessHandle> samplingProcesses() {
        return ProcessHandle.current()
                .children()
                .filter(child ->
                        child.info().commandLine().orElse("").matches(".*ascend-dra-bandwidth \\Q" + folder + "\\E.*"))
                .toList();
    }
}
