package io.ascenddra.plugin;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.extension.AnnotatedElementContext;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.io.TempDirFactory;

/** Keeps the tests' folders in memory where it can. They sync thousands of writes, and no test can see a disk's part in that. */
public final class TmpfsTempDirs implements TempDirFactory {
    private static final Path TMPFS = Path.of("/dev/shm");

    /** The libraries of each simulated host stay loaded, and so keep their space. */
    private static final long NEEDED_BYTES = 1L << 30;

    private static final boolean USABLE = isUsable();

    @Override
    public Path createTempDirectory(AnnotatedElementContext element, ExtensionContext context) throws IOException {
        return USABLE ? Files.createTempDirectory(TMPFS, "junit") : Files.createTempDirectory("junit");
    }

    /** In a container it is often small, or mounted with noexec. */
    private static boolean isUsable() {
        try {
            Path probe = Files.createTempFile(
                    TMPFS,
                    "junit",
                    "",
                    PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
            boolean executable = Files.isExecutable(probe);
            Files.delete(probe);
            return executable && TMPFS.toFile().getUsableSpace() >= NEEDED_BYTES;
        } catch (IOException e) {
            return false;
        }
    }
}
