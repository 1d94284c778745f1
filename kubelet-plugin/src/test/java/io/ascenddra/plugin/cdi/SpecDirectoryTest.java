package io.ascenddra.plugin.cdi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ascenddra.cdi.DeviceNode;
import io.ascenddra.cdi.Edits;
import io.ascenddra.cdi.Mount;
import io.ascenddra.cdi.Spec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.json.JsonMapper;

class SpecDirectoryTest {
    private static final Edits NODE =
            new Edits(List.of(), List.of(new DeviceNode("/dev/a", "/dev/b", 0666)), List.of());
    private static final Spec.Device DEVICE = new Spec.Device("0-a", NODE);

    @Test
    void writesOneJsonFileInTheCdiFormat(@TempDir Path folder) throws IOException {
        Edits common = new Edits(List.of("A=b"), List.of(), List.of(Mount.readOnly("/x \"y\"", "/y")));
        new SpecDirectory(folder).write("one", new Spec("example.com/gpu", List.of(DEVICE), common));

        ObjectMapper json = new JsonMapper();
        assertThat(folder.toFile().list()).containsExactly("one.json");
        assertThat(json.readTree(folder.resolve("one.json"))).isEqualTo(json.readTree("""
                {"cdiVersion": "0.5.0", "kind": "example.com/gpu",
                 "devices": [{"name": "0-a", "containerEdits": {"deviceNodes": [{"path": "/dev/a", "hostPath": "/dev/b", "fileMode": 438}]}}],
                 "containerEdits": {"env": ["A=b"],
                   "mounts": [{"hostPath": "/x \\"y\\"", "containerPath": "/y", "options": ["bind", "ro", "nosuid", "nodev"]}]}}
                """));
    }

    @Test
    void deletingRemovesADraftThatACrashLeft(@TempDir Path folder) throws IOException {
        Files.createFile(folder.resolve("one.draft"));
        new SpecDirectory(folder).delete("one");
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void aNameOutsideTheFolderIsRejected(@TempDir Path folder) {
        assertThatThrownBy(() -> new SpecDirectory(folder).delete("../x")).hasMessageContaining("not a file name");
    }
}
