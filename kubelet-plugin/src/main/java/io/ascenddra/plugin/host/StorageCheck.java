package io.ascenddra.plugin.host;

import static java.util.Objects.requireNonNullElse;

import io.ascenddra.api.settings.Settings;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds out whether the plugin can write the folders that a prepare needs. It writes a test file only at the start and when
 * it has cause to, because the container runtime reads all CDI specs again whenever a file in their folder is deleted.
 */
public final class StorageCheck {
    public static final Duration PERIOD = Duration.ofSeconds(2);

    /** More than one prepare writes, the shim included. */
    private static final int NEEDED_BYTES = 1 << 20;

    private static final Logger LOG = LoggerFactory.getLogger(StorageCheck.class);

    private final Map<String, Path> folders;
    private final AtomicBoolean suspected = new AtomicBoolean(true);
    private volatile Optional<String> stopReason = Optional.empty();

    public StorageCheck(Settings settings) {
        folders = new TreeMap<>(Map.of("stateDir", Path.of(settings.stateDir()), "cdiDir", Path.of(settings.cdiDir())));
    }

    /** Has the next check write, for the failures that show only then, such as a lack of inodes. */
    public void onWriteFailure() {
        suspected.set(true);
    }

    public void check() {
        boolean mustWrite = suspected.getAndSet(false) || stopReason.isPresent();
        Optional<String> now = folders.entrySet().stream()
                .filter(folder -> mustWrite || !looksWritable(folder.getValue()))
                .flatMap(folder -> tryWrite(folder.getValue()).stream()
                        .map(error -> "cannot write to settings.%s, %s (%s); free space there, or make it writable"
                                .formatted(folder.getKey(), folder.getValue(), error)))
                .findFirst();
        if (!now.equals(stopReason)) {
            LOG.warn("{}", now.map("offering nothing: "::concat).orElse("the plugin can write its folders again"));
        }
        stopReason = now;
    }

    public Optional<String> stopReason() {
        return stopReason;
    }

    private static boolean looksWritable(Path folder) {
        return Files.isWritable(folder) && folder.toFile().getUsableSpace() >= NEEDED_BYTES;
    }

    /** Returns the error. */
    private static Optional<String> tryWrite(Path folder) {
        Path file = folder.resolve("ascend-dra.write-test");
        try {
            try {
                Files.createDirectories(folder);
                Files.write(file, new byte[NEEDED_BYTES]);
            } finally {
                if (Files.exists(file)) {
                    Files.delete(file);
                }
            }
            return Optional.empty();
        } catch (IOException e) {
            String reason = e instanceof FileSystemException failed ? failed.getReason() : e.getMessage();
            return Optional.of(requireNonNullElse(reason, e.getClass().getSimpleName()));
        }
    }
}
