package io.ascenddra.cli.maintenance;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.cli.FakeCluster.Result;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class CordonTest {
    private final ScriptedCluster cluster = new ScriptedCluster();

    @Test
    void aCordonLabelsTheNodeAndKeepsAnEarlierReason() {
        cluster.nodeMetadata(
                "labels: {npu.ascend-dra.io/withhold-chip-0: rma, npu.ascend-dra.io/withhold-chip-1: 'false'}");

        assertThat(cluster.npu("cordon node/node-1 --chip 1,0").out().lines())
                .containsExactly("node/node-1 chip 0 already cordoned", "node/node-1 chip 1 cordoned");
        cluster.npu("cordon node-1 --chip 0 --reason fan_2");

        assertThat(cluster.writes)
                .map(write -> write.request() + " " + write.body().at("/metadata/labels"))
                .containsExactly(
                        "PATCH /api/v1/nodes/node-1 {\"npu.ascend-dra.io/withhold-chip-1\":\"cordoned\"}",
                        "PATCH /api/v1/nodes/node-1 {\"npu.ascend-dra.io/withhold-chip-0\":\"fan_2\"}");
    }

    @Test
    void anUncordonRemovesTheLabelEvenOfAMissingChipAndClearsTheFaultHistory() {
        cluster.nodeMetadata("labels: {npu.ascend-dra.io/withhold-chip-5: rma}");
        cluster.objects.faulty("node-1", "too hot");

        Result result = cluster.npu("uncordon node-1 --chip 1 --chip 5");

        JsonNode metadata = cluster.writes.get(0).body().path("metadata");
        assertThat(metadata.at("/labels/npu.ascend-dra.io~1withhold-chip-5").isNull())
                .isTrue();
        assertThat(metadata.path("annotations").propertyNames())
                .containsExactlyInAnyOrder(
                        "npu.ascend-dra.io/clear-faults-chip-1", "npu.ascend-dra.io/clear-faults-chip-5");
        assertThat(result.out()).contains("chip 1 already uncordoned", "chip 5 uncordoned");
        assertThat(result.err()).contains("chip 1 stays withheld", "too hot");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            cordon node-9 --chip 0                   | there is no node 'node-9'
            cordon node-1 --chip 0,2                 | has no chip 2; its chips are [0, 1]
            uncordon node-1 --chip -1                | has no chip -1
            cordon node-1 --chip ,                   | --chip
            cordon node-1                            | Missing required option: '--chip
            cordon node-1 --chip 0 --reason false    | other than false
            drain node-1 --chip 0 --reason a/b       | write a label value
            drain node-1 --chip 0 --timeout soon     | --timeout is 'soon'
            reset node-1 --chip 0 --chip 1           | one --chip
            reset node-1 --chip 0                    | too old
            """)
    void aMistakeChangesNothing(String line, String error) {
        Result result = cluster.npu(line);

        assertThat(result.exitCode()).isNotZero();
        assertThat(result.err()).contains(error);
        assertThat(cluster.writes).isEmpty();
    }
}
