package io.ascenddra.plugin.prepare;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.plugin.TestClaim;
import io.ascenddra.plugin.TestNode;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ChipFlagsTest {
    private static final TestClaim SHARE = TestClaim.share("share", 1, "memory: 1Gi");

    @TempDir
    Path folder;

    @Test
    void aChipChangesBetweenCardAndShareAfterItsContainerHasEnded() throws Exception {
        try (TestNode node = new TestNode(folder, "2x910B4")) {
            node.host
                    .startContainer(folder.resolve("first"), 1)
                    .destroyForcibly()
                    .waitFor();
            node.prepare(SHARE);
            assertThat(node.hardware.hdk().shareFlag(1)).isTrue();

            node.host
                    .startContainer(folder.resolve("second"), 1)
                    .destroyForcibly()
                    .waitFor();
            node.unprepare("share");
            assertThat(node.hardware.hdk().shareFlag(1)).isFalse();
        }
    }

    @Test
    void onlyTheContainerThatStillHoldsTheChipIsNamed() throws Exception {
        try (TestNode node = new TestNode(folder, "2x910B4")) {
            Process other = node.host.startContainer(folder.resolve("other"), 0);
            Process holder = node.host.startContainer(folder.resolve("holder"), 1);
            try {
                assertThat(node.tryPrepare(SHARE)).contains("chip 1", "(host pid " + holder.pid() + ")");
            } finally {
                other.destroyForcibly().waitFor();
                holder.destroyForcibly().waitFor();
            }
            node.prepare(SHARE);
        }
    }
}
