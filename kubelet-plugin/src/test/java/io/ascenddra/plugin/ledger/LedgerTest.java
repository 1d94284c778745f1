package io.ascenddra.plugin.ledger;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ascenddra.api.RefusedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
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
    void aVersionOneEntryIsReadAndWrittenUnchanged() throws IOException {
        place(Files.readString(SAMPLE));
        try (Ledger ledger = Ledger.lock(state)) {
            ledger.load();
            Entry entry = ledger.find("7c1e").orElseThrow();
            assertThat(entry.grants()).startsWith(new Grant.Card(7, true), new Grant.Partition(0, "vir05_1c_8g", 101));
            assertThat(new JsonMapper().readTree(LedgerFormat.write(entry)))
                    .isEqualTo(new JsonMapper().readTree(SAMPLE));
        }
    }

    @Test
    void aFileFromANewerReleaseIsRefusedAndLeftUnchanged() throws IOException {
        Path file = place("{\"version\": 2}");
        try (Ledger ledger = Ledger.lock(state)) {
            assertThatThrownBy(ledger::load)
                    .isInstanceOf(RefusedException.class)
                    .hasMessageContainingAll("7c1e.json", "newer release");
        }
        assertThat(file).hasContent("{\"version\": 2}");
    }

    @Test
    void aTruncatedOrInvalidFileCountsAsDamaged() throws IOException {
        String whole = Files.readString(SAMPLE).strip();
        Stream<String> cut = IntStream.range(0, whole.length()).mapToObj(length -> whole.substring(0, length));
        Stream<String> changed = Stream.of(
                "{\"version\": 1, \"entry\": {}}",
                "\0".repeat(512),
                whole.replace("7c1e", "other"),
                whole.replace("ml/serve", "serve"),
                whole.replace("\"vir05_1c_8g\"", "null"),
                whole.replace("{\"cores\": 30, \"memory\": \"8Gi\"}", "null"),
                whole.replace("\"elastic\", \"slot\"", "null, \"slot\""),
                whole.replace("\"ml/serve\"", "null"),
                whole.replace("\"card-7\"", "null"));
        try (Ledger ledger = Ledger.lock(state)) {
            for (String content : Stream.concat(cut, changed).toList()) {
                place(content);
                assertThat(ledger.load()).as(content).containsExactly("7c1e");
            }
        }
    }

    @Test
    void anEntryWithEditsIsReadAndWrittenUnchanged() throws IOException {
        assertThat(LedgerFormat.read(Files.readAllBytes(SAMPLE.resolveSibling("ledger-v1-edits.json")))
                        .orElseThrow()
                        .edits())
                .isEqualTo(Map.of("whole", new RequestEdits(List.of(2, 7), true, List.of(), null, Map.of())));
        Path sample = SAMPLE.resolveSibling("ledger-v1-metadata.json");
        Entry entry = LedgerFormat.read(Files.readAllBytes(sample)).orElseThrow();

        assertThat(entry.edits())
                .isEqualTo(Map.of(
                        "whole",
                        new RequestEdits(List.of(2, 7), true, List.of(), new RequestEdits.Metadata("npu"), Map.of())));
        assertThat(new JsonMapper().readTree(LedgerFormat.write(entry))).isEqualTo(new JsonMapper().readTree(sample));
    }

    @Test
    void anEntryWithChipVariablesIsReadAndWrittenUnchanged() throws IOException {
        Path sample = SAMPLE.resolveSibling("ledger-v1-chip-variables.json");
        Entry entry = LedgerFormat.read(Files.readAllBytes(sample)).orElseThrow();

        assertThat(entry.edits().values())
                .map(RequestEdits::chipVariables)
                .containsExactly(Map.of("ASCEND_DRA_CHIPS", "2,7"));
        assertThat(new JsonMapper().readTree(LedgerFormat.write(entry))).isEqualTo(new JsonMapper().readTree(sample));
    }

    @Test
    void anEntryWithALoanIsReadAndWrittenUnchanged() throws IOException {
        Path sample = SAMPLE.resolveSibling("ledger-v1-loan.json");
        Entry entry = LedgerFormat.read(Files.readAllBytes(sample)).orElseThrow();

        assertThat(entry.loan())
                .isEqualTo(new Loan(8812, -10, new Loan.Recall(1_798_764_891_000L, Loan.Cause.MEMORY, false)));
        assertThat(entry.grants()).singleElement().matches(Grant::borrows);
        assertThat(new JsonMapper().readTree(LedgerFormat.write(entry))).isEqualTo(new JsonMapper().readTree(sample));
    }
}
