package io.ascenddra.cli.bundle;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.ascenddra.api.RefusedException;
import io.ascenddra.cli.output.Credentials;
import io.ascenddra.cli.output.Table;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Supplier;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** The zip file, which only its owner may read. It ends with the list of the parts that could not be read. */
final class Archive implements AutoCloseable {
    static final String MISSING = "missing.txt";

    private final ZipOutputStream zip;
    private final Map<String, String> missing = new ConcurrentSkipListMap<>();

    Archive(Path file) throws IOException {
        Files.createFile(file, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        zip = new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(file)));
    }

    /** Any thread may call it. */
    void add(String name, Supplier<String> content) {
        read(name, content).ifPresent(text -> write(name, text));
    }

    /** Takes any exception, because a cluster that needs a bundle may also have objects that the CLI fails on. */
    <T> Optional<T> read(String part, Supplier<T> content) {
        try {
            return Optional.of(content.get());
        } catch (RuntimeException e) {
            noteMissing(part, e instanceof RefusedException ? String.valueOf(e.getMessage()) : e.toString());
            return Optional.empty();
        }
    }

    void noteMissing(String part, String cause) {
        missing.put(part, cause);
    }

    int missing() {
        return missing.size();
    }

    private synchronized void write(String name, String text) {
        try {
            zip.putNextEntry(new ZipEntry("ascend-dra-support/" + name));
            zip.write(Credentials.redact(text).getBytes(UTF_8));
            zip.closeEntry();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() throws IOException {
        try (zip) {
            write(
                    MISSING,
                    missing.entrySet().stream()
                            .map(part -> Table.plain(part.getKey() + ": " + part.getValue()) + "\n")
                            .collect(joining()));
        }
    }
}
