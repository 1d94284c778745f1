package io.ascenddra.plugin.prepare;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.Fixtures;
import io.ascenddra.api.node.NodeReport;
import io.ascenddra.hdk.Hdk;
import io.ascenddra.hdk.SimulatedHost;
import io.ascenddra.plugin.TestClaim;
import io.ascenddra.plugin.TestNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

class PreparerTest {
    private static final List<TestClaim> ONE_CLAIM_PER_TYPE = List.of(
            TestClaim.of("card", "card-0"),
            TestClaim.of("vnpu", "vnpu-0-vir05-1c-8g-0"),
            TestClaim.share("share", 0, "memory: 1Gi"));

    @TempDir
    Path folder;

    @Test
    void aChipIsNeverPreparedForTwoDeviceTypes() throws IOException {
        try (TestNode node = new TestNode(folder, "1x910B4")) {
            for (TestClaim first : ONE_CLAIM_PER_TYPE) {
                node.prepare(first);
                ONE_CLAIM_PER_TYPE.stream()
                        .filter(second -> !second.equals(first))
                        .forEach(second -> assertThat(node.tryPrepare(second))
                                .contains("is not free", "by claim ml/" + first.name()));
                node.unprepare(first.name());
            }
            node.assertNothingIsLeft();
        }
    }

    @Test
    void aShareThatWouldOverbookItsChipIsRefused() throws IOException {
        try (TestNode node = new TestNode(folder, "1x910B4")) {
            node.prepare(TestClaim.share("a", 0, "cores: 70, memory: 20Gi"));
            assertThat(node.tryPrepare(TestClaim.share("b", 0, "memory: 9Gi"))).contains("only 30 cores and 8Gi left");
        }
    }

    @Test
    void oneBadClaimInABatchDoesNotAffectTheOthers() throws IOException {
        try (TestNode node = new TestNode(folder, "2x910B4")) {
            node.with(TestClaim.of("bad", "card-0").configured("kind: CardConfig, share: true"))
                    .with(TestClaim.of("good", "card-1"));
            var answers = node.prepareAll("bad", "gone", "good");
            assertThat(answers.get("bad").getError()).contains("claim ml/bad", "nearest valid key is shared");
            assertThat(answers.get("gone").getError()).contains("deleted");
            assertThat(answers.get("good").getError()).isEmpty();
            assertThat(answers.get("good").getDevices(0).getCdiDeviceIdsList())
                    .containsExactly("npu.ascend-dra.io/claim=good-0.0");
            node.unprepare("bad");
        }
    }

    @Test
    void theShareFlagIsOnExactlyWhileSomethingNeedsIt() throws IOException {
        try (TestNode node = new TestNode(folder, "2x910B4")) {
            Hdk hdk = node.hardware.hdk();
            node.prepare(TestClaim.share("a", 0, "memory: 1Gi"));
            node.prepare(TestClaim.share("b", 0, "memory: 1Gi"));
            node.unprepare("a");
            assertThat(hdk.shareFlag(0)).isTrue();
            node.unprepare("b");
            assertThat(hdk.shareFlag(0)).isFalse();

            hdk.setShareFlag(1, true);
            node.prepare(TestClaim.of("alone", "card-1"));
            node.prepare(TestClaim.of("together", "card-0").configured("kind: CardConfig, shared: true"));
            assertThat(List.of(hdk.shareFlag(0), hdk.shareFlag(1))).containsExactly(true, false);
        }
    }

    @Test
    void aRepeatedPrepareRestoresWhatARebootUndid() throws IOException {
        try (TestNode node = new TestNode(folder, "1x910B4")) {
            node.prepare(ONE_CLAIM_PER_TYPE.get(2));
            JsonNode device = node.spec("share").at("/devices/0");
            Files.delete(node.cdi.resolve("npu.ascend-dra.io-share.json"));
            node.hardware.hdk().setShareFlag(0, false);
            node.restart();
            node.prepare(ONE_CLAIM_PER_TYPE.get(2));
            assertThat(node.spec("share").get("devices")).contains(device);
            assertThat(node.hardware.hdk().shareFlag(0)).isTrue();
        }
    }

    @Test
    void aRepeatedPrepareReturnsNewCdiNamesAndTheOldOnesStayValid() throws IOException {
        try (TestNode node = new TestNode(folder, "1x910B4")) {
            node.with(ONE_CLAIM_PER_TYPE.get(0));
            String first = node.prepareAll("card").get("card").getDevices(0).getCdiDeviceIds(0);
            node.restart();
            String second = node.prepareAll("card").get("card").getDevices(0).getCdiDeviceIds(0);

            JsonNode devices = node.spec("card").get("devices");
            assertThat(devices)
                    .extracting(device ->
                            "npu.ascend-dra.io/claim=" + device.get("name").asString())
                    .containsExactly(first, second)
                    .doesNotHaveDuplicates();
            assertThat(devices.at("/1/containerEdits")).isEqualTo(devices.at("/0/containerEdits"));
        }
    }

    @Test
    void aReallocatedClaimGetsItsNewDeviceAndReleasesTheOld() throws IOException {
        try (TestNode node = new TestNode(folder, "2x910B4")) {
            node.prepare(TestClaim.of("named", "vnpu-0-vir05-1c-8g-0"));

            node.prepare(TestClaim.of("named", "card-1"));

            assertThat(node.spec("named").findValuesAsString("path")).contains("/dev/davinci1");
            assertThat(node.report().vnpus()).isEmpty();
        }
    }

    @Test
    void anUnresponsiveChipLeavesItsSiblingUsable() throws IOException {
        try (TestNode node = new TestNode(folder, "2x310P3-duo")) {
            node.host.run("fail --call dcmi_get_device_info --code -8008");

            node.prepare(TestClaim.of("sibling", "card-1"));

            assertThat(node.ledger.find("sibling")).isPresent();
        }
    }

    @Test
    void theMultiDiePolicyChangesOnlyForALoneA3Die() throws IOException {
        try (TestNode node = new TestNode(folder, "4xA3")) {
            node.host.run("fail --call dcmi_set_multi_die_policy --code -8002");
            node.prepare(TestClaim.of("pair", "card-0", "card-1"));
            assertThat(node.tryPrepare(TestClaim.of("lone", "card-2"))).contains("dcmi_set_multi_die_policy");
            node.prepare(TestClaim.of("lone", "card-2"));
        }
    }

    @Test
    void theResponseNamesEachDevicesMainRequest() throws IOException {
        try (TestNode node = new TestNode(folder, "2x910B4")) {
            node.with(TestClaim.of("a", "card-1").and("side/small", "vnpu-0-vir05-1c-8g-0"));
            assertThat(node.prepareAll("a").get("a").getDevicesList())
                    .extracting(device -> device.getRequestNames(0) + " " + device.getDeviceName())
                    .containsExactly("npu card-1", "side vnpu-0-vir05-1c-8g-0");
            assertThat(node.report().summary()).isEqualTo(new NodeReport.Summary("910B4", 2, 2, 0, 1, 1, 0));
        }
    }

    @Test
    void besideAnotherDevicePluginOnlyPreparedClaimsAreServed(@TempDir Path other) throws IOException {
        try (TestNode beside = new TestNode(other, "2x910B4")) {
            beside.prepare(TestClaim.of("running", "card-0"));
            beside.conflict = Optional.of("pod ml/old holds huawei.com/Ascend910");

            assertThat(beside.tryPrepare(TestClaim.of("late", "card-1"))).contains("pod ml/old holds");
            beside.prepare(TestClaim.of("running", "card-0"));
            beside.unprepare("running");
            beside.assertNothingIsLeft();
        }
    }

    @Test
    void aFailedWriteIsPassedOnToTheStorageCheck(@TempDir Path other) throws IOException {
        try (TestNode full = new TestNode(other, "1x910B4")) {
            Files.createSymbolicLink(full.state.resolve("ledger/draft"), Path.of("/dev/full"));

            assertThat(full.tryPrepare(TestClaim.of("a", "card-0"))).contains("No space left");
            assertThat(full.writeFailures).hasValue(1);
        }
    }

    @Test
    void loweringOversellRefusesOnlyNewSharesAlsoAfterAReboot(@TempDir Path own) throws IOException {
        try (TestNode oversold =
                new TestNode(own, SimulatedHost.install(own.resolve("host"), "1x910B4"), "oversell: [{cores: 1.5}]")) {
            TestClaim second = TestClaim.share("b", 0, "cores: 50, memory: 1Gi");
            assertThat(oversold.tryPrepare(TestClaim.share("huge", 0, "cores: 101, memory: 1Gi")))
                    .contains("100 cores at most");
            oversold.prepare(TestClaim.share("a", 0, "cores: 100, memory: 1Gi"));
            assertThat(oversold.tryPrepare(TestClaim.share("c", 0, "cores: 51, memory: 1Gi")))
                    .contains("has only 50 cores");
            oversold.prepare(second);

            oversold.reboot(false);
            oversold.hardware = oversold.hardware.oversold(Fixtures.DEFAULTS, "node-1");
            oversold.restart();
            oversold.prepare(second);

            assertThat(oversold.report().prepared()).hasSize(2);
            assertThat(oversold.tryPrepare(TestClaim.share("d", 0, "cores: 1, memory: 1Gi")))
                    .contains("more than the 100 cores that it offers now");
        }
    }
}
