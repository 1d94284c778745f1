package io.ascenddra.plugin.health;

import static java.util.Objects.requireNonNull;

import io.ascenddra.api.node.Chip;
import io.ascenddra.plugin.host.AtomicFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.json.JsonMapper;

/**
 * Stores one chip's history, so that a damaged file affects no other chip. Every release must read what earlier ones
 * wrote, so a format change needs a new version.
 */
final class FaultHistoryFile {
    private static final Logger LOG = LoggerFactory.getLogger(FaultHistoryFile.class);
    private static final int VERSION = 1;
    private static final ObjectMapper JSON = JsonMapper.builder()
            .enable(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES)
            .enable(DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES)
            .build();

    private final Path file;
    private final String uuid;
    private @Nullable FaultHistory stored;
    private boolean failing;

    record Versioned(int version, FaultHistory history) {}

    FaultHistoryFile(Path stateDir, Chip chip) {
        file = stateDir.resolve("faults-" + chip.index() + ".json");
        uuid = chip.uuid();
    }

    /** Empty if the file is unreadable, damaged or from a newer release. It stays, so the next plugin finds it so too. */
    synchronized Optional<FaultHistory> read() {
        try {
            JsonNode content = JSON.readTree(Files.readAllBytes(file));
            if (content.required("version").intValue() != VERSION) {
                throw new IOException("a newer release wrote it");
            }
            FaultHistory found = requireNonNull(JSON.treeToValue(content.required("history"), FaultHistory.class));
            stored = found.uuid().equals(uuid) ? found : FaultHistory.empty(uuid);
        } catch (NoSuchFileException e) {
            stored = FaultHistory.empty(uuid);
        } catch (IOException | RuntimeException e) {
            LOG.error("cannot read {}, so its chip is withheld until an operator clears it: {}", file, e.toString());
        }
        return Optional.ofNullable(stored);
    }

    /**
     * Writes the history if it has changed; after a failure, the next call tries again. It is taken under the lock, so
     * that an older one never replaces a newer.
     */
    synchronized void save(Supplier<Optional<FaultHistory>> current) {
        FaultHistory history = current.get().orElse(null);
        if (history == null || history.equals(stored)) {
            return;
        }
        try {
            Path draft = file.resolveSibling(file.getFileName() + ".draft");
            AtomicFiles.writeSynced(file, draft, JSON.writeValueAsBytes(new Versioned(VERSION, history)));
            AtomicFiles.syncFolder(requireNonNull(file.getParent()));
            stored = history;
            failing = false;
        } catch (IOException e) {
            if (!failing) {
                LOG.warn("cannot write {}; trying again at each poll: {}", file, e.toString());
            }
            failing = true;
        }
    }
}
