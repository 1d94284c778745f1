package io.ascenddra.plugin.ledger;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ascenddra.api.RefusedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.json.JsonMapper;

class LedgerTest {
    private static final Path SAMPLE = Path.of("src/test/resources/ledger-v1.json");

    @TempDir
    Path state;

    private Path place(String content) throws IOException {
        return Files.writeString(
                Files.createDirectories(state.resolve("ledger")).resolve("7c1e.json"), content);
    }

    @Test
    void whatVersionOneStoredOpensWhole() throws IOException {
        place(Files.readString(SAMPLE));
        try (Ledger ledger = Ledger.lock(state)) {
            ledger.load();
            Entry entry = ledger.find("7c1e").orElseThrow();
            assertThat(entry.grants()).startsWith(new Grant.Card(7, true), new Grant.Partition(0, "vir05_1c_8g", 101));
            assertThat(new JsonMapper().readTree(LedgerFormat.write(entry)))
                    .isEqualTo(new JsonMapper().readTree(SAMPLE));
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "{\"version\": 2}|newer release",
                "{\"version\": 1, \"entry\": {\"ui|damaged",
                "{\"version\": 1, \"entry\": {}}|damaged",
                "''|damaged"
            })
    void aFileThatCannotBeReadIsNamedAndLeftAsItIs(String content, String reason) throws IOException {
        Path file = place(content);
        try (Ledger ledger = Ledger.lock(state)) {
            assertThatThrownBy(ledger::load)
                    .isInstanceOf(RefusedException.class)
                    .hasMessageContainingAll("7c1e.json", reason);
        }
        assertThat(file).hasContent(content);
    }
}
