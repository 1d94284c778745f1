package io.ascenddra.plugin.cdi;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.hdk.SimulatedHost;
import io.ascenddra.plugin.TestClaim;
import io.ascenddra.plugin.TestNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClaimSpecsTest {
    private static final String DRIVER = "/usr/local/Ascend/driver";

    @TempDir
    Path folder;

    @Test
    void aCardMountsTheDriverAndNetworkFilesAndSetsNoLibraryPath() throws IOException {
        try (TestNode node = new TestNode(folder, "2x910B4")) {
            node.prepare(TestClaim.of("a", "card-1"));
            assertThat(node.spec("a").findValuesAsString("path"))
                    .containsExactlyInAnyOrder(
                            "/dev/davinci1", "/dev/davinci_manager", "/dev/devmm_svm", "/dev/hisi_hdc");
            assertThat(node.mounts("a"))
                    .containsEntry("/usr/lib/libdcmi.so", DRIVER + "/lib64/driver/libdcmi.so")
                    .containsEntry("/usr/lib64/libc_sec.so", DRIVER + "/lib64/common/libc_sec.so")
                    .containsEntry("/usr/bin/npu-smi", "/usr/local/bin/npu-smi")
                    .containsKeys("/etc/hccn.conf", "/usr/bin/hccn_tool")
                    .doesNotContainKey("/etc/ld.so.preload");
            assertThat(node.spec("a").findValues("env")).hasToString("[[\"ASCEND_VISIBLE_DEVICES=void\"]]");
        }
    }

    @Test
    void mountsUnderUsrLocalUseOnlyPathsThatExistOnTheHost() throws IOException {
        try (TestNode node = new TestNode(folder, "2x910B4")) {
            node.prepare(TestClaim.share("a", 0, "memory: 1Gi").and("whole", "card-1"));
            assertThat(node.mounts("a").keySet())
                    .filteredOn(path -> path.startsWith("/usr/local"))
                    .isNotEmpty()
                    .allSatisfy(path -> assertThat(node.host.root().resolve(path.substring(1)))
                            .exists());
        }
    }

    @Test
    void aMovedDriverIsFoundThroughLinksAndItsSystemLibrariesAreLeftOut() throws IOException {
        SimulatedHost host = SimulatedHost.install(folder.resolve("host"), "1x910B4");
        Files.move(
                host.root().resolve("usr/local/Ascend"),
                Files.createDirectories(host.root().resolve("data")).resolve("ascend 25"));
        Files.createSymbolicLink(
                Files.createDirectories(host.root().resolve("opt")).resolve("Ascend"), Path.of("/data/ascend 25"));
        Files.createFile(host.root().resolve("data/ascend 25/driver/lib64/common/libcrypto.so.1.1"));
        try (TestNode node = new TestNode(folder, host, "", hdk -> hdk, Path.of("/opt/Ascend/driver"))) {
            node.prepare(TestClaim.of("a", "card-0"));
            assertThat(node.mounts("a"))
                    .containsEntry("/opt/Ascend/driver/lib64", "/data/ascend 25/driver/lib64")
                    .doesNotContainKey("/usr/lib/libcrypto.so.1.1");
        }
    }
}
