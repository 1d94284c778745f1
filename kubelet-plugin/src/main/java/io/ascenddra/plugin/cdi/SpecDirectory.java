package io.ascenddra.plugin.cdi;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.stream.Collectors.toSet;

import io.ascenddra.cdi.Spec;
import io.ascenddra.plugin.host.AtomicFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The folder from which the container runtime reads specs, at every container start. */
public final class SpecDirectory {

    private static final Pattern FILE_NAME = Pattern.compile("\\w[\\w.-]*");

    private static final Pattern FILE = Pattern.compile("(" + FILE_NAME + ")\\.(json|draft)");

    private final Path folder;

    public SpecDirectory(Path folder) {
        this.folder = folder;
    }

    /** Replaces the spec atomically. The runtime ignores the draft, whose name does not end in {@code .json}. */
    public void write(String name, Spec spec) throws IOException {
        Files.createDirectories(folder);
        AtomicFiles.write(file(name, ".json"), file(name, ".draft"), spec.toJson());
    }

    /** Empty if there is no such spec. */
    byte[] read(String name) throws IOException {
        return Files.notExists(file(name, ".json")) ? new byte[0] : Files.readAllBytes(file(name, ".json"));
    }

    public void delete(String name) throws IOException {
        Files.deleteIfExists(file(name, ".json"));
        Files.deleteIfExists(file(name, ".draft"));
    }

    /** Includes specs of which only a draft exists. */
    public Set<String> names() throws IOException {
        try (Stream<Path> files = Files.list(Files.createDirectories(folder))) {
            return files.map(file -> FILE.matcher(file.getFileName().toString()))
                    .filter(Matcher::matches)
                    .map(match -> match.group(1))
                    .collect(toSet());
        }
    }

    private Path file(String name, String extension) {
        checkArgument(FILE_NAME.matcher(name).matches(), "not a file name: %s", name);
        return folder.resolve(name + extension);
    }
}
