package io.ascenddra.plugin.cdi;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.hdk.SimulatedHost;
import io.ascenddra.plugin.TestClaim;
import io.ascenddra.plugin.TestNode;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Chips 0, 1, 2 and 3 have the logic ids 1, 2, 3 and 0. */
class Ascend950Test {
    private TestNode node;

    @BeforeEach
    void start(@TempDir Path folder) throws IOException {
        node = new TestNode(
                folder, SimulatedHost.install(folder.resolve("host"), "4x950-four", "--logic-shift", "1"), "");
    }

    @AfterEach
    void stop() throws IOException {
        node.close();
    }

    private String variablesOf(String container) {
        node.withPod(
                "resourceClaims: [{name: a, resourceClaimName: a}], containers: [{name: c, resources: {claims: [{name: a}]}, %s}]"
                        .formatted(container));
        node.prepare(TestClaim.of("a", "card-1", "card-3"));
        return node.spec("a").findValues("env").toString();
    }

    @Test
    void aCardGetsTheNodeOfItsLogicIdAndTheUbFiles() {
        node.prepare(TestClaim.of("a", "card-1"));

        assertThat(node.spec("a").findValuesAsString("path"))
                .containsExactlyInAnyOrder(
                        "/dev/davinci2",
                        "/dev/davinci_manager",
                        "/dev/hisi_hdc",
                        "/dev/uburma/udma0",
                        "/dev/uburma/udma1",
                        "/dev/ummu/tid");
        assertThat(node.mounts("a"))
                .containsEntry("/usr/lib/liburma.so.0", "/usr/lib64/liburma.so.0")
                .containsKeys(
                        "/etc/hccl_rootinfo.json",
                        "/usr/local/Ascend/driver/topo",
                        "/usr/lib64/libummu.so.1",
                        "/usr/lib64/libnl-3.so.200",
                        "/usr/lib64/urma",
                        "/usr/bin/urma_admin");
    }

    @Test
    void eachVariableHasTheIdsThatItsReaderExpectsAlsoAfterARenumbering() throws IOException {
        assertThat(variablesOf("""
                env: [{name: REAL, valueFrom: {fieldRef: {fieldPath: "metadata.annotations['huawei.com/AscendReal']"}}},
                  {name: NODES, valueFrom: {fieldRef: {fieldPath: "metadata.annotations['huawei.com/npu']"}}}]"""))
                .contains("\"ASCEND_DRA_CHIPS=3,1\"", "\"REAL=npu-1,npu-3\"", "\"NODES=npu-0,npu-2\"");

        rebootWithLogicShift(0);

        assertThat(node.spec("a").findValues("env").toString())
                .contains("\"ASCEND_DRA_CHIPS=1,3\"", "\"REAL=npu-1,npu-3\"", "\"NODES=npu-1,npu-3\"");
    }

    @Test
    void aPrivilegedContainerCountsItsCardsByLogicId() {
        assertThat(variablesOf(
                        "securityContext: {privileged: true}, env: [{name: ASCEND_RT_VISIBLE_DEVICES, value: '1'}]"))
                .contains("\"ASCEND_RT_VISIBLE_DEVICES=2\"");
    }

    @Test
    void theShimKnowsAShareByItsNodeAlsoAfterARebootHasRenumberedIt() throws IOException {
        node.prepare(TestClaim.share("a", 1, "memory: 1Gi"));
        assertThat(quotaIn("2-a-0")).content().contains("\nchip=2\n");

        rebootWithLogicShift(2);

        assertThat(node.spec("a").findValuesAsString("path")).contains("/dev/davinci3");
        assertThat(quotaIn("3-a-0")).content().contains("\nchip=3\n");
    }

    private void rebootWithLogicShift(int shift) throws IOException {
        node.reboot(false);
        SimulatedHost.install(node.host.root(), "4x950-four", "--logic-shift " + shift);
        node.discover();
        node.recover();
    }

    private Path quotaIn(String folder) {
        return Path.of(node.mounts("a").get("/run/ascend-dra/shares/" + folder + "/quota"));
    }
}
