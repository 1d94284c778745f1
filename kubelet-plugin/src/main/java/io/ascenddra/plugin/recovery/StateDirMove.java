package io.ascenddra.plugin.recovery;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Streams;
import io.ascenddra.api.Driver;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.plugin.cdi.ClaimSpecs;
import io.ascenddra.plugin.cdi.SpecDirectory;
import io.ascenddra.plugin.cdi.StoredSpec;
import io.ascenddra.plugin.host.AtomicFiles;
import io.ascenddra.plugin.host.HostRoot;
import io.ascenddra.plugin.ledger.Ledger;
import io.ascenddra.plugin.reset.ResetLog;
import io.ascenddra.plugin.shares.ShareFiles;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries the ledger, the meter and the fault history over when {@code settings.stateDir} changes. A marker outside both folders names the one
 * that is current, and is written last, so a crash repeats the copy. The old folder is read-only to the plugin and keeps its
 * files; a change back replaces them.
 *
 * @param nodeRoot the node's file system, in which the old folder is found
 */
public record StateDirMove(HostRoot nodeRoot, Settings settings) {
    private static final Logger LOG = LoggerFactory.getLogger(StateDirMove.class);
    private static final Path DEFAULT = Path.of("/var/lib/ascend-dra");
    private static final String LOCK = "ledger.lock";

    private record OldFolder(Path onNode, Path local) {}

    /** Refuses what {@link #run} would, and changes nothing. */
    public void check() throws IOException {
        OldFolder old = previous().orElse(null);
        if (old != null) {
            refuseWhileSharesRun(old);
        }
    }

    /** The caller must hold the lock of the new folder's ledger, and must not have loaded it. */
    public void run() throws IOException {
        Path stateDir = stateDir();
        Path marker = marker();
        if (marked().equals(Optional.of(stateDir))) {
            return;
        }
        OldFolder old = previous().orElse(null);
        if (old != null) {
            Path source = old.local();
            refuseWhileSharesRun(old);
            try (FileChannel lock = FileChannel.open(source.resolve(LOCK))) {
                // The previous plugin may still be running, and prepare a share before it exits.
                lock.lock(0, Long.MAX_VALUE, true);
                refuseWhileSharesRun(old);
                copy(source.resolve("ledger"), stateDir.resolve("ledger"), "*.json");
                copy(source, stateDir, "meter*");
                copy(source, stateDir, "faults-*.json");
                copy(source, stateDir, ResetLog.FILE);
            }
            LOG.info(
                    "copied the ledger, the meter and the fault history from {} to {}; the old folder can be deleted",
                    old.onNode(),
                    stateDir);
        }
        AtomicFiles.writeSynced(
                marker,
                marker.resolveSibling("state-dir.draft"),
                stateDir.toString().getBytes(UTF_8));
        AtomicFiles.syncFolder(requireNonNull(marker.getParent()));
    }

    /** Empty unless the state is in another folder. An administrator may have moved it already, or the two names may be links to one. */
    private Optional<OldFolder> previous() throws IOException {
        Optional<Path> marked = marked();
        Path previous = marked.isPresent() ? marked.get() : guessPrevious(stateDir());
        Path source = nodeRoot.find(previous.toString()).map(nodeRoot::local).orElse(null);
        return source != null
                        && !previous.equals(stateDir())
                        && Files.exists(source.resolve(LOCK))
                        && !Files.isSameFile(source, stateDir())
                ? Optional.of(new OldFolder(previous, source))
                : Optional.empty();
    }

    private Optional<Path> marked() throws IOException {
        return Files.exists(marker()) ? Optional.of(Path.of(Files.readString(marker()))) : Optional.empty();
    }

    private Path marker() throws IOException {
        return Files.createDirectories(Path.of(settings.kubeletDir(), "plugins", Driver.NAME))
                .resolve("state-dir");
    }

    private Path stateDir() {
        return Path.of(settings.stateDir()).normalize();
    }

    /** There is no marker at the first start, nor after a change of {@code settings.kubeletDir}. */
    private Path guessPrevious(Path stateDir) throws IOException {
        SpecDirectory specs = new SpecDirectory(Path.of(settings.cdiDir()));
        for (String uid : ClaimSpecs.claimsIn(specs)) {
            Optional<Path> shim = StoredSpec.read(specs, uid).shimFolder();
            if (shim.isPresent()) {
                return shim.get().resolve("../..").normalize();
            }
        }
        return Ledger.hasEntries(stateDir) || !files(stateDir, "meter*").isEmpty() ? stateDir : DEFAULT;
    }

    /** Running shares have mapped their chip's slot files, and would not see the shares that use a copy. */
    private void refuseWhileSharesRun(OldFolder old) throws IOException {
        if (!ShareFiles.claimsIn(old.local()).isEmpty()) {
            throw new RefusedException(
                    "settings.stateDir changed from %s to %s while shares are prepared on this node; set it back, and change it after their pods have ended"
                            .formatted(old.onNode(), settings.stateDir()));
        }
    }

    private static void copy(Path from, Path to, String glob) throws IOException {
        List<Path> current = files(from, glob);
        for (Path outdated : files(to, glob)) {
            Files.delete(outdated);
        }
        for (Path file : current) {
            AtomicFiles.writeSynced(to.resolve(file.getFileName()), to.resolve("move.draft"), Files.readAllBytes(file));
        }
        AtomicFiles.syncFolder(to);
    }

    private static List<Path> files(Path folder, String glob) throws IOException {
        if (Files.notExists(folder)) {
            return List.of();
        }
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, glob)) {
            return Streams.stream(files).filter(Files::isRegularFile).toList();
        }
    }
}
