package io.ascenddra.plugin.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Reads the host's file system. A file has three paths: on the host ({@code /dev/davinci0}), in the plugin's container
 * ({@link #local}), and for the container runtime ({@link #forRuntime}).
 */
public record HostRoot(Path mount, String onHost) {
    private static final Path ROOT = Path.of("/");
    private static final int MAX_LINKS = 40;

    /** Resolves symbolic links within the host's root, and returns the host path. Empty if there is no such file. */
    public Optional<Path> find(String path) {
        Deque<Path> ahead = new ArrayDeque<>();
        Path.of(path).forEach(ahead::add);
        Path found = ROOT;
        for (int links = 0; !ahead.isEmpty(); ) {
            Path next = found.resolve(ahead.pop()).normalize();
            if (!Files.isSymbolicLink(local(next))) {
                found = next;
                continue;
            }
            if (++links > MAX_LINKS) {
                return Optional.empty();
            }
            Path target = linkTarget(next);
            for (int i = target.getNameCount() - 1; i >= 0; i--) {
                ahead.push(target.getName(i));
            }
            found = target.isAbsolute() ? ROOT : found;
        }
        return Optional.of(found).filter(file -> Files.exists(local(file)));
    }

    public Path local(Path path) {
        return mount.resolve(ROOT.relativize(path));
    }

    public String forRuntime(Path path) {
        return Path.of(onHost).resolve(ROOT.relativize(path)).toString();
    }

    /** Empty if there is no such file. */
    public List<String> lines(String path) {
        try {
            Optional<Path> file = find(path);
            return file.isEmpty()
                    ? List.of()
                    : new String(Files.readAllBytes(local(file.get())), UTF_8)
                            .lines()
                            .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The names in a folder, sorted; empty if there is no such folder. */
    public List<String> list(String path) {
        Optional<Path> folder = find(path);
        if (folder.isEmpty()) {
            return List.of();
        }
        try (Stream<Path> files = Files.list(local(folder.get()))) {
            return files.map(file -> file.getFileName().toString()).sorted().toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Path linkTarget(Path link) {
        try {
            return Files.readSymbolicLink(local(link));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
