package io.ascenddra.plugin.recovery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ascenddra.api.Fixtures;
import io.ascenddra.api.RefusedException;
import io.ascenddra.hdk.SimulatedHost;
import io.ascenddra.plugin.TestClaim;
import io.ascenddra.plugin.TestNode;
import io.ascenddra.plugin.host.HostRoot;
import io.ascenddra.plugin.ledger.Ledger;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StateDirMoveTest {
    @TempDir
    Path folder;

    private void startWith(String stateDir) throws IOException {
        Path path = folder.resolve(stateDir);
        Ledger.lock(path).close();
        new StateDirMove(
                        new HostRoot(Path.of("/"), "/"),
                        Fixtures.settings(
                                "{stateDir: %s, cdiDir: %2$s/cdi, kubeletDir: %2$s/kubelet}".formatted(path, folder)))
                .run();
    }

    /** As after an earlier start, so that no test looks into this machine's default folder. */
    @BeforeEach
    void meter() throws IOException {
        Files.writeString(Files.createDirectories(folder.resolve("state")).resolve("meter.json"), "100 s");
        Files.writeString(folder.resolve("state/faults-7.json"), "isolated");
    }

    @Test
    void theLedgerAndTheMeterFollowAChangeAndItsRollback() throws IOException {
        startWith("state");
        try (TestNode node = new TestNode(folder, "2x910B4")) {
            node.prepare(TestClaim.of("card", "card-0"));
            node.prepare(TestClaim.of("vnpu", "vnpu-1-vir05-1c-8g-0"));
        }

        startWith("other");
        assertThat(folder.resolve("other/meter.json")).hasContent("100 s");
        assertThat(folder.resolve("other/faults-7.json")).hasContent("isolated");
        assertThat(folder.resolve("other/ledger/vnpu.json"))
                .hasSameBinaryContentAs(folder.resolve("state/ledger/vnpu.json"));

        Files.writeString(folder.resolve("other/meter.json"), "150 s");
        Files.delete(folder.resolve("other/ledger/card.json"));
        startWith("other");
        startWith("state");
        assertThat(folder.resolve("state/meter.json")).hasContent("150 s");
        assertThat(folder.resolve("state/ledger").toFile().list()).containsExactly("vnpu.json");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aChangeIsRefusedUntilNoShareIsPrepared(boolean hasMarker) throws IOException {
        if (hasMarker) {
            startWith("state");
        }
        try (TestNode node = new TestNode(folder, "1x910B4")) {
            node.prepare(TestClaim.share("a", 0, "memory: 1Gi"));

            assertThatThrownBy(() -> startWith("other"))
                    .isInstanceOf(RefusedException.class)
                    .hasMessageContainingAll("changed from " + folder.resolve("state"), "set it back");
            assertThat(folder.resolve("other/meter.json")).doesNotExist();
        }
        startWith("state");
        try (TestNode node = new TestNode(folder, new SimulatedHost(folder.resolve("host")), "")) {
            node.unprepare("a");
        }

        startWith("other");
        assertThat(folder.resolve("other/meter.json")).hasContent("100 s");
    }

    @Test
    void aFolderThatWasMovedOrLinkedByHandIsLeftAsItIs() throws IOException {
        startWith("state");
        Files.move(folder.resolve("state"), folder.resolve("moved"));
        startWith("moved");
        Files.createSymbolicLink(folder.resolve("link"), folder.resolve("moved"));
        startWith("link");

        assertThat(folder.resolve("moved/meter.json")).hasContent("100 s");
    }
}
