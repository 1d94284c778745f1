package io.ascenddra.api.node;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.Fixtures;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NodeLabelsTest {
    private static final String VERSION = "npu.ascend-dra.io/driver-version";

    @Test
    void aStoppedPluginsNodeKeepsItsLabelsAndANodeWithoutChipsHasNone() {
        assertThat(NodeLabels.of(report("910B4,310P3", "25.5.0").stopped("an upgrade")))
                .isEqualTo(Map.of(
                        "npu.ascend-dra.io/model",
                        "910B4_310P3",
                        "npu.ascend-dra.io/chip-count",
                        "8",
                        VERSION,
                        "25.5.0"));
        assertThat(NodeLabels.of(NodeReport.unavailable("no driver", "pod"))).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            24.1.rc2.b010       | 24.1.rc2.b010
            ' 25.5.0+b1 (beta)' | 25.5.0_b1_beta
            -版本/25.           | 25
            ???                 |
                                |
            """)
    void anyTextBecomesAValidValueOrNoLabel(String reported, String value) {
        assertThat(NodeLabels.of(report("910B4", reported)).get(VERSION)).isEqualTo(value);
    }

    @Test
    void aLongValueIsCutWhereItMayEnd() {
        assertThat(NodeLabels.of(report("910B4", "1".repeat(62) + ".2"))).containsEntry(VERSION, "1".repeat(62));
    }

    @Test
    void aNodeIsLabelledWithItsSuperPodUnlessItsChipsDisagree() {
        List<Chip> chips = Fixtures.inSuperPod(Fixtures.chips(2, "A3"), 7, 3);
        Chip other = Fixtures.inSuperPod(chips, 8, 3).get(1);

        assertThat(NodeLabels.of(report("A3", "25.5.0", chips))).containsEntry("npu.ascend-dra.io/super-pod", "7");
        assertThat(NodeLabels.of(report("A3", "25.5.0", List.of(chips.get(0), other))))
                .doesNotContainKey("npu.ascend-dra.io/super-pod");
    }

    private static NodeReport report(String model, String version) {
        return report(model, version, List.of());
    }

    private static NodeReport report(String model, String version, List<Chip> chips) {
        return new NodeReport(
                NodeReport.Phase.SERVING,
                null,
                null,
                version,
                new NodeReport.Summary(model, 8, 7, 7, 0, 0, 0),
                chips,
                List.of(),
                List.of());
    }
}
