package io.ascenddra.plugin.host;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.DSYNC;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import org.jspecify.annotations.Nullable;

/**
 * Writes a draft and renames it, so that a reader sees the old content or the new, never a part. A failed write deletes
 * its draft. A crash leaves it, so each caller names a draft that it reuses or cleans up.
 */
public final class AtomicFiles {
    private AtomicFiles() {}

    /** For a file that need not survive a power loss. */
    public static void write(Path file, Path draft, byte[] content) throws IOException {
        replace(file, draft, content, null, CREATE, TRUNCATE_EXISTING, WRITE);
    }

    /** The content is on disk before the rename. The rename is durable only after {@link #syncFolder}. */
    public static void writeSynced(Path file, Path draft, byte[] content) throws IOException {
        replace(file, draft, content, null, CREATE, TRUNCATE_EXISTING, WRITE, DSYNC);
    }

    /** Also sets the permissions, such as {@code r--r--r--}, before the rename. */
    public static void writeSynced(Path file, Path draft, byte[] content, String permissions) throws IOException {
        // A draft left by a crash may already be read-only.
        Files.deleteIfExists(draft);
        replace(file, draft, content, permissions, CREATE, WRITE, DSYNC);
    }

    /** Makes earlier renames and deletions in the folder durable. */
    public static void syncFolder(Path folder) throws IOException {
        try (FileChannel channel = FileChannel.open(folder)) {
            channel.force(true);
        }
    }

    private static void replace(
            Path file, Path draft, byte[] content, @Nullable String permissions, OpenOption... options)
            throws IOException {
        try {
            Files.write(draft, content, options);
            if (permissions != null) {
                Files.setPosixFilePermissions(draft, PosixFilePermissions.fromString(permissions));
            }
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            try {
                Files.deleteIfExists(draft);
            } catch (IOException cleanup) {
                e.addSuppressed(cleanup);
            }
            throw e;
        }
    }

    /** Keeps a file that exists. Syncs before the rename, because a file left empty by a power loss would count as installed. */
    public static void install(Path file, byte[] content, String mode) throws IOException {
        if (Files.exists(file)) {
            return;
        }
        Path draft = Files.createDirectories(requireNonNull(file.getParent())).resolve("draft");
        writeSynced(file, draft, content, mode);
    }
}
