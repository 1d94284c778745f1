package io.ascenddra.test.docs;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.ascenddra.test.cluster.Cluster;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A fenced block of the README or the docs.
 *
 * @param runBy the test that a comment on the line before names; empty for those that {@link DocsIT} runs
 */
public record Example(String page, String language, String runBy, String text) {
    private static final Pattern BLOCK = Pattern.compile("(?ms)^(?:<!-- run by (\\S+) -->\\n)?```(\\w*)\\n(.*?)^```$");

    static List<Example> all() {
        try (Stream<Path> docs = Files.walk(Cluster.CHECKOUT.resolve("docs"))) {
            List<Example> examples = new ArrayList<>();
            for (Path page : Stream.concat(Stream.of(Cluster.CHECKOUT.resolve("README.md")), docs.sorted())
                    .filter(file -> file.toString().endsWith(".md"))
                    .toList()) {
                BLOCK.matcher(Files.readString(page))
                        .results()
                        .forEach(block -> examples.add(new Example(
                                Cluster.CHECKOUT.relativize(page).toString(),
                                block.group(2),
                                requireNonNullElse(block.group(1), ""),
                                block.group(3))));
            }
            return examples;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static List<Example> in(String language) {
        return all().stream()
                .filter(example -> example.language.equals(language) && example.runBy.isEmpty())
                .toList();
    }

    /** The shell commands that name this test, in order. */
    public static String commandsFor(Class<?> test, String page) {
        return all().stream()
                .filter(example -> example.page.equals(page) && example.runBy.equals(test.getSimpleName()))
                .map(Example::text)
                .collect(joining());
    }

    @Override
    public String toString() {
        return page + ": " + text.lines().findFirst().orElse("");
    }
}
