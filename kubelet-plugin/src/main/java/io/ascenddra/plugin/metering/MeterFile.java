package io.ascenddra.plugin.metering;

import static java.util.Objects.requireNonNull;

import io.ascenddra.plugin.host.AtomicFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.json.JsonMapper;

/** Stores the meter's state. Every release must read what earlier ones wrote, so a format change needs a new version. */
record MeterFile(Path file) {
    private static final Logger LOG = LoggerFactory.getLogger(MeterFile.class);
    private static final int VERSION = 2;
    private static final ObjectMapper JSON = JsonMapper.builder()
            .enable(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES)
            .build();

    record Versioned(int version, MeterState state) {}

    boolean exists() {
        return Files.exists(file);
    }

    /** Empty if the file is damaged or from a newer release. It is then renamed and kept. */
    Optional<MeterState> read(Function<TotalsV1, MeterState> migration) throws IOException {
        byte[] content = Files.readAllBytes(file);
        try {
            JsonNode stored = JSON.readTree(content);
            return Optional.of(
                    switch (stored.required("version").intValue()) {
                        case 1 -> migration.apply(JSON.treeToValue(stored.required("totals"), TotalsV1.class));
                        case VERSION -> requireNonNull(JSON.treeToValue(stored.required("state"), MeterState.class));
                        default -> throw new IllegalArgumentException("a newer release wrote it");
                    });
        } catch (RuntimeException e) {
            Path kept = Files.move(file, file.resolveSibling(file.getFileName() + "." + System.currentTimeMillis()));
            LOG.warn("cannot read {} ({}); it is now {}, and metering starts anew", file, e.getMessage(), kept);
            return Optional.empty();
        }
    }

    void write(MeterState state) throws IOException {
        Path draft = file.resolveSibling(file.getFileName() + ".draft");
        AtomicFiles.writeSynced(file, draft, JSON.writeValueAsBytes(new Versioned(VERSION, state)));
        AtomicFiles.syncFolder(requireNonNull(file.getParent()));
    }
}
