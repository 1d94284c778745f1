package io.ascenddra.plugin.metering;

import static java.util.Objects.requireNonNull;

import io.ascenddra.plugin.host.AtomicFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.json.JsonMapper;

/** Stores the totals. Every release must read what earlier ones wrote, so a format change needs a new version. */
record TotalsFile(Path file) {
    private static final Logger LOG = LoggerFactory.getLogger(TotalsFile.class);
    private static final int VERSION = 1;
    private static final ObjectMapper JSON = JsonMapper.builder()
            .enable(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES)
            .enable(DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES)
            .build();

    record Versioned(int version, Totals totals) {}

    /** Empty if the file is missing, damaged or from a newer release. An unusable file is renamed and kept. */
    Optional<Totals> read() throws IOException {
        if (!Files.exists(file)) {
            return Optional.empty();
        }
        Optional<Totals> totals = parse(Files.readAllBytes(file));
        if (totals.isEmpty()) {
            Path kept = Files.move(file, file.resolveSibling(file.getFileName() + "." + System.currentTimeMillis()));
            LOG.warn("{} is damaged or from a newer release; it is now {}, and metering starts new series", file, kept);
        }
        return totals;
    }

    void write(Totals totals) throws IOException {
        Path draft = file.resolveSibling(file.getFileName() + ".draft");
        AtomicFiles.writeSynced(file, draft, JSON.writeValueAsBytes(new Versioned(VERSION, totals)));
        AtomicFiles.syncFolder(requireNonNull(file.getParent()));
    }

    private static Optional<Totals> parse(byte[] content) {
        try {
            return Optional.ofNullable(JSON.readValue(content, Versioned.class))
                    .filter(stored -> stored.version == VERSION)
                    .map(Versioned::totals);
        } catch (JacksonException e) {
            return Optional.empty();
        }
    }
}
