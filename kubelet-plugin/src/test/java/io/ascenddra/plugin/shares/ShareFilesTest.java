package io.ascenddra.plugin.shares;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.hdk.SimulatedHost;
import io.ascenddra.plugin.TestClaim;
import io.ascenddra.plugin.TestNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class ShareFilesTest {
    private static final String SHIM = "/run/ascend-dra/lib/libascend_dra_shim.so";

    @TempDir
    Path folder;

    @Test
    void theQuotaIsTheSampleThatTheShimsTestsRead() throws IOException {
        try (TestNode node = new TestNode(folder, "4x910B4")) {
            node.prepare(TestClaim.share("first", 3, "memory: 1Gi"));
            node.prepare(TestClaim.share("a", 3, "cores: 30, memory: 8Gi"));
            assertThat(Path.of(node.mounts("a").get("/run/ascend-dra/shares/3-a-0/quota")))
                    .hasSameTextualContentAs(
                            Path.of(System.getProperty("checkout"), "native/shim/test/samples/quota-v1"));
        }
    }

    @Test
    void theQuotaOfALatencySensitiveShareWithMoreProcessesIsTheShimsSample() throws IOException {
        try (TestNode node = new TestNode(folder, "1x910B4")) {
            node.prepare(TestClaim.share("a", 0, "cores: 30, memory: 8Gi, processes: 24")
                    .configured("kind: ShareConfig, latencySensitive: true"));
            assertThat(mounted(node, "0-a-0/quota"))
                    .hasSameTextualContentAs(
                            Path.of(System.getProperty("checkout"), "native/shim/test/samples/quota-v1-optional-keys"));
            assertThat(node.tryPrepare(TestClaim.share("b", 0, "memory: 1Gi, processes: 18"))
                            .toString())
                    .contains("has only 16 processes left");
            assertThat(node.tryPrepare(TestClaim.share("c", 0, "memory: 1Gi")
                                    .configured("kind: ShareConfig, latencySensitive: true"))
                            .toString())
                    .contains("best-effort has none");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            910B4 | OTHER                      | HCCL_NPU_SOCKET_PORT_RANGE=auto HCCL_HOST_SOCKET_PORT_RANGE=auto
            910B4 | HCCL_NPU_SOCKET_PORT_RANGE | HCCL_HOST_SOCKET_PORT_RANGE=auto
            310P3 | OTHER                      | ''
            """)
    void aShareLetsHcclChooseFreePortsUnlessThePodOrTheModelDecides(String model, String set, String added)
            throws IOException {
        try (TestNode node = new TestNode(folder, "1x" + model)) {
            node.withPod("""
                    resourceClaims: [{name: a, resourceClaimName: a}],
                    containers: [{name: main, env: [{name: %s, value: 61000-61050}], resources: {claims: [{name: a}]}}]""".formatted(set));
            node.prepare(TestClaim.share("a", 0, "memory: 1Gi"));
            assertThat(node.spec("a")
                            .at("/devices/0/containerEdits/env")
                            .valueStream()
                            .map(JsonNode::asString)
                            .filter(variable -> variable.startsWith("HCCL_"))
                            .collect(joining(" ")))
                    .isEqualTo(added);
        }
    }

    @Test
    void aRepeatedPrepareKeepsTheAccountThatContainersHaveMapped() throws IOException {
        try (TestNode node = new TestNode(folder, "1x910B4")) {
            TestClaim claim = TestClaim.share("a", 0, "memory: 1Gi");
            node.prepare(claim);
            Path account =
                    Files.writeString(Path.of(node.mounts("a").get("/run/ascend-dra/shares/0-a-0/account")), "in use");
            node.prepare(claim);
            assertThat(account).hasContent("in use");
        }
    }

    @Test
    void aShareCanWriteItsOwnSlotAndReadAllTwentyOfItsChip() throws IOException {
        try (TestNode node = new TestNode(folder, "2x910B4")) {
            node.prepare(TestClaim.share("a", 0, "memory: 1Gi"));
            node.prepare(TestClaim.share("b", 0, "memory: 1Gi"));
            node.prepare(TestClaim.share("c", 1, "memory: 1Gi"));

            Path slots = mounted(node, "0-a-0/slots");
            assertThat(slots.toFile().list()).hasSize(20);
            assertThat(mounted(node, "0-a-0/slot")).isEqualTo(slots.resolve("0"));
            assertThat(mounted(node, "0-b-0/slot")).isEqualTo(slots.resolve("1"));
            assertThat(mounted(node, "1-c-0/slot")).hasFileName("0").isNotEqualTo(slots.resolve("0"));
        }
    }

    @Test
    void aSlotIsZeroedInPlaceForANewShareButNotByARepeatedPrepare() throws IOException {
        try (TestNode node = new TestNode(folder, "1x910B4")) {
            TestClaim first = TestClaim.share("a", 0, "memory: 1Gi");
            node.prepare(first);
            node.prepare(TestClaim.share("b", 0, "memory: 1Gi"));
            Path slot = Files.writeString(mounted(node, "0-a-0/slot"), "debt");
            Path openedByOtherShares = Files.createLink(folder.resolve("opened"), slot);
            node.prepare(first);
            assertThat(slot).hasContent("debt");

            node.unprepare("a");
            node.prepare(TestClaim.share("c", 0, "memory: 1Gi"));

            assertThat(Files.isSameFile(mounted(node, "0-c-0/slot"), openedByOtherShares))
                    .isTrue();
            assertThat(slot).hasBinaryContent(new byte[4928]);
        }
    }

    @Test
    void slotFilesAreRemovedWithTheChipsLastShare() throws IOException {
        try (TestNode node = new TestNode(folder, "2x910B4")) {
            node.prepare(TestClaim.share("a", 0, "memory: 1Gi"));
            node.prepare(TestClaim.share("b", 0, "memory: 1Gi"));
            node.prepare(TestClaim.share("c", 1, "memory: 1Gi"));
            Path slots = mounted(node, "0-a-0/slots");
            node.unprepare("a");
            assertThat(slots).exists();
            node.unprepare("b");
            assertThat(slots).doesNotExist();
        }
    }

    @Test
    void anUpgradeKeepsTheOldShimWhileAShareUsesIt() throws IOException {
        try (TestNode node = new TestNode(folder, "1x910B4")) {
            node.restartWithShim(SimulatedHost.NATIVE.resolve("lib").resolve(Shims.LIBRARY));
            TestClaim old = TestClaim.share("old", 0, "memory: 1Gi");
            node.prepare(old);
            Path oldShim = Path.of(node.mounts("old").get(SHIM));
            node.restartWithShim(Files.writeString(folder.resolve("newer.so"), "newer"));
            node.prepare(old);
            node.prepare(TestClaim.share("new", 0, "memory: 1Gi"));

            assertThat(node.mounts("old")).containsEntry(SHIM, oldShim.toString());
            assertThat(oldShim)
                    .hasSameBinaryContentAs(SimulatedHost.NATIVE.resolve("lib").resolve(Shims.LIBRARY));
            node.unprepare("old");
            assertThat(oldShim).doesNotExist();
            assertThat(Path.of(node.mounts("new").get(SHIM))).hasContent("newer");
        }
    }

    @Test
    void aChipWithAShimOfSlotVersion1IsClosedToSharesAndNeverMixesShims() throws IOException {
        try (TestNode node = new TestNode(folder, "2x910B4")) {
            node.prepare(TestClaim.share("old", 0, "memory: 1Gi"));
            Path oldShim = Path.of(node.mounts("old").get(SHIM));
            Files.delete(oldShim.resolveSibling("slot-v2"));
            node.restartWithShim(Files.writeString(folder.resolve("newer.so"), "newer"));

            assertThat(node.report().chips())
                    .extracting("cannotShare")
                    .containsExactly(
                            "the chip takes no new shares until those from before the upgrade have ended", null);
            node.prepare(TestClaim.share("late", 0, "memory: 1Gi"));
            node.prepare(TestClaim.share("new", 1, "memory: 1Gi"));
            assertThat(node.mounts("late")).containsEntry(SHIM, oldShim.toString());
            assertThat(Path.of(node.mounts("new").get(SHIM))).hasContent("newer");
            TestClaim both = TestClaim.share("both", 0, "memory: 1Gi");
            both = new TestClaim(
                    "both",
                    both.requests(),
                    List.of(
                            both.results().get(0),
                            TestClaim.share("both", 1, "memory: 1Gi").results().get(0)),
                    List.of());
            assertThat(node.tryPrepare(both)).contains("one of its chips takes no new shares");

            assertThat(node.tryPrepare(TestClaim.share("many", 0, "memory: 1Gi, processes: 8")))
                    .contains("takes no new shares");
            node.withPod("""
                    resourceClaims: [{name: a, resourceClaimName: old}, {name: b, resourceClaimName: beside}],
                    containers: [{name: main, resources: {claims: [{name: a}, {name: b}]}}]""".replace('\n', ' '));
            assertThat(node.tryPrepare(TestClaim.share("beside", 1, "memory: 1Gi")))
                    .contains("before and after the upgrade");

            node.unprepare("old");
            node.unprepare("late");
            assertThat(node.report().chips()).extracting("cannotShare").containsOnlyNulls();
        }
    }

    /** The host path of {@code CHIP-CLAIM-INDEX/FILE} in the container's shares folder. */
    private static Path mounted(TestNode node, String file) throws IOException {
        return Path.of(node.mounts(file.split("-", -1)[1]).get("/run/ascend-dra/shares/" + file));
    }
}
