package io.ascenddra.plugin.host;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.Fixtures;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StorageCheckTest {
    @TempDir
    Path folder;

    private StorageCheck checked() {
        StorageCheck storage =
                new StorageCheck(Fixtures.settings("{stateDir: %1$s/state, cdiDir: %1$s/cdi}".formatted(folder)));
        storage.check();
        assertThat(storage.stopReason()).isEmpty();
        return storage;
    }

    @Test
    void aFolderThatCannotBeWrittenStopsTheNodeUntilAWriteSucceeds() throws IOException {
        StorageCheck storage = checked();
        Files.delete(folder.resolve("cdi"));
        Files.createSymbolicLink(folder.resolve("cdi"), folder.resolve("cdi"));

        storage.check();
        assertThat(storage.stopReason().orElseThrow()).contains("settings.cdiDir", folder + "/cdi");

        Files.delete(folder.resolve("cdi"));
        storage.check();
        assertThat(storage.stopReason()).isEmpty();
        assertThat(folder.resolve("cdi")).isEmptyDirectory();
    }

    @Test
    void aFailedPrepareRevealsWhatOnlyAWriteShows() throws IOException {
        StorageCheck storage = checked();
        Files.createSymbolicLink(folder.resolve("state/ascend-dra.write-test"), Path.of("/dev/full"));
        storage.check();
        assertThat(storage.stopReason()).isEmpty();

        storage.onWriteFailure();
        storage.check();

        assertThat(storage.stopReason().orElseThrow()).contains("settings.stateDir", "No space left");
    }
}
