package io.ascenddra.plugin.host;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SelinuxLabelsTest {
    @TempDir
    Path folder;

    @Test
    void theLabelIsSetOnlyDuringTheWork() throws IOException {
        Path kernel = Files.createFile(folder.resolve("fscreate"));
        List<String> during = new ArrayList<>();

        new SelinuxLabels(true, kernel).forContainers(() -> during.add(Files.readString(kernel)));

        assertThat(during).containsExactly("system_u:object_r:container_file_t:s0");
        assertThat(Files.readString(kernel)).startsWith("\n");
    }

    @Test
    void nothingIsCreatedIfItCannotBeLabelled() {
        Path file = folder.resolve("quota");

        assertThatThrownBy(() ->
                        new SelinuxLabels(true, folder.resolve("absent")).forContainers(() -> Files.createFile(file)))
                .hasMessageContaining("container_file_t");
        assertThat(file).doesNotExist();
    }

    @Test
    void onlyAHostWithSelinuxNeedsLabels() throws IOException {
        HostRoot host = new HostRoot(folder, "/");
        assertThat(SelinuxLabels.of(host).enabled()).isFalse();

        Files.writeString(
                Files.createDirectories(folder.resolve("sys/fs/selinux")).resolve("enforce"), "0");

        assertThat(SelinuxLabels.of(host).enabled()).isTrue();
    }
}
