package io.ascenddra.plugin;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.Fixtures;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.plugin.host.HostRoot;
import io.ascenddra.plugin.kubelet.KubeletSockets;
import io.ascenddra.plugin.recovery.StateDirMove;
import io.ascenddra.plugin.reset.ResetLog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HandoverTest {
    @TempDir
    Path folder;

    @Test
    void aNewPodWaitsOnlyForARecentResetOfAPodThatStillRuns() throws IOException {
        Settings settings = Fixtures.settings("stateDir: " + folder);
        Handover handover = new Handover(
                settings, new KubeletSockets(folder, "new"), new StateDirMove(new HostRoot(folder, "/"), settings));
        Instant soon = Instant.parse("2026-01-01T00:01:00Z");
        KubeletSockets previous = new KubeletSockets(folder, "old");
        previous.open();
        try {
            assertThat(handover.previousPodIsResetting(soon)).isFalse();
            Files.copy(Path.of("src/test/resources/resets-v1.json"), folder.resolve(ResetLog.FILE));
            assertThat(handover.previousPodIsResetting(soon)).isTrue();
            assertThat(handover.previousPodIsResetting(soon.plusSeconds(300))).isFalse();
        } finally {
            previous.close();
        }
        assertThat(handover.previousPodIsResetting(soon)).isFalse();
    }
}
