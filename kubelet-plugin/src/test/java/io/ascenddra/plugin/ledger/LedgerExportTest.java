package io.ascenddra.plugin.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.node.LedgerFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LedgerExportTest {
    @Test
    void hasEntriesOfAnyFormatAndDamagedOnesButNoOtherFile(@TempDir Path state) throws IOException {
        assertThat(LedgerExport.of(state)).isEqualTo(new LedgerFiles(Map.of(), Map.of()));
        Files.createDirectories(state.resolve("ledger/folder.json"));
        Files.createDirectories(state.resolve("damaged"));
        Files.writeString(state.resolve("ledger/a.json"), "{\"version\": 99}");
        Files.writeString(state.resolve("damaged/b.1"), "{\"ver");
        Files.createSymbolicLink(state.resolve("ledger/link.json"), Files.writeString(state.resolve("other"), "x"));

        LedgerFiles export = LedgerExport.of(state);

        assertThat(export.files()).isEqualTo(Map.of("ledger/a.json", "{\"version\": 99}", "damaged/b.1", "{\"ver"));
        assertThat(export.errors()).containsOnlyKeys("ledger/folder.json", "ledger/link.json");
    }
}
