package io.ascenddra.test.docs;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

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
        try {
            List<Example> examples = new ArrayList<>();
            for (Path page : Stream.concat(
                            Stream.of("README.md", "README.zh-CN.md").map(Cluster.CHECKOUT::resolve),
                            SourceFiles.under(Cluster.CHECKOUT.resolve("docs")).stream())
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
        return String.join("", assignedTo(test.getSimpleName(), page));
    }

    /** The text of the page's blocks whose comment has this name. */
    public static List<String> assignedTo(String runBy, String page) {
        List<String> blocks = all().stream()
                .filter(example -> example.page.equals(page) && example.runBy.equals(runBy))
                .map(Example::text)
                .toList();
        assertThat(blocks).as("the blocks of %s for %s", page, runBy).isNotEmpty();
        return blocks;
    }

    @Override
    public String toString() {
        return page + ": " + text.lines().findFirst().orElse("");
    }
}
