package io.ascenddra.test.docs;

import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Lists files without entering the folders of git and of the build, which are large and change while the C tests run. */
public final class SourceFiles {
    private static final List<String> SKIPPED = List.of(".git", "target");

    private SourceFiles() {}

    public static List<Path> under(Path folder) {
        return Stream.of(Objects.requireNonNull(folder.toFile().listFiles()))
                .filter(file -> !SKIPPED.contains(file.getName()))
                .sorted()
                .flatMap(SourceFiles::at)
                .toList();
    }

    private static Stream<Path> at(File file) {
        return file.isDirectory() ? under(file.toPath()).stream() : Stream.of(file.toPath());
    }
}
