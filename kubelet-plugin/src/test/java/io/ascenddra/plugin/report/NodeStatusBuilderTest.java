package io.ascenddra.plugin.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.Bytes;
import io.ascenddra.api.claim.Policy;
import io.ascenddra.api.node.NodeReport;
import io.ascenddra.api.node.PreparedDevice;
import io.ascenddra.hdk.SimulatedHost;
import io.ascenddra.plugin.TestClaim;
import io.ascenddra.plugin.TestNode;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NodeStatusBuilderTest {
    @Test
    void aChipThatDidNotRespondAtStartIsCountedAndNamed(@TempDir Path folder) throws IOException {
        SimulatedHost host = SimulatedHost.install(folder.resolve("host"), "2x910B4");
        host.run("fail --call dcmi_get_device_pcie_info_v2 --code -8012");
        try (TestNode node = new TestNode(folder, host, "")) {
            assertThat(node.report())
                    .extracting("summary.chips", "summary.healthy", "message")
                    .containsExactly(2, 1, "chips [0] do not answer");
        }
    }

    @Test
    void aChipThatIsOutOfServiceIsHealthyButNotFree(@TempDir Path folder) throws IOException {
        try (TestNode node = new TestNode(folder, "2x910B4")) {
            node.withheld.add(1);
            assertThat(node.report().summary()).isEqualTo(new NodeReport.Summary("910B4", 2, 2, 1, 0, 0, 0));
        }
    }

    @Test
    void aMajorAlarmMakesAChipNeitherHealthyNorFreeButAMinorOneDoesNot(@TempDir Path folder) throws IOException {
        try (TestNode node = new TestNode(folder, "4x910B4")) {
            node.host.run("health --chip 0 --level 1");
            node.host.run("health --chip 1 --level 2");
            node.prepare(TestClaim.share("a", 2, "cores: 5, memory: 2Gi"));
            NodeReport report = node.report();
            assertThat(report.summary()).isEqualTo(new NodeReport.Summary("910B4", 4, 3, 2, 0, 0, 1));
            assertThat(report.chips().get(1).fault()).isEqualTo("fault 8C204E00: restart its workloads");
            assertThat(report.prepared())
                    .containsExactly(
                            new PreparedDevice("ml/a", "a", "share-2", null, 5, Bytes.mib(2048), Policy.ELASTIC));
        }
    }
}
