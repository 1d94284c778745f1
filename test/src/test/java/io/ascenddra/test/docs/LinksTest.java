package io.ascenddra.test.docs;

import static io.ascenddra.test.cluster.Cluster.CHECKOUT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LinksTest {
    private static final Pattern PAGE = Pattern.compile("(?<![\\w/])docs/[\\w/-]+\\.md(#[\\w-]+)?");

    @Test
    void noPageHasADeadLink() {
        assertThat(Links.deadUnder(CHECKOUT)).isEmpty();
    }

    @Test
    void everyPageThatCodeOrAMessageNamesExists() throws IOException {
        List<String> named = new ArrayList<>();
        for (Path file : SourceFiles.under(CHECKOUT)) {
            PAGE.matcher(new String(Files.readAllBytes(file), UTF_8))
                    .results()
                    .forEach(page -> named.add(page.group()));
        }

        assertThat(named)
                .isNotEmpty()
                .filteredOn(page -> Links.isDead(page, CHECKOUT.resolve("README.md"), CHECKOUT))
                .isEmpty();
    }

    @Test
    void missingFilesHeadingsAndPicturesAndLinksOutOfTheFolderAreDead(@TempDir Path folder) throws IOException {
        Files.writeString(folder.resolve("b.md"), "# The `top` command, again\n## 快速开始\n");
        Files.writeString(folder.resolve("a.md"), """
                # Here
                [1](b.md) [2](b.md#the-top-command-again) [3](b.md#快速开始) [4](#here) [5](https://example.com) `[6](code)`

                | [7](c.md) | [8](b.md#here) | ![9](c.png) | [10](..) |
                """);

        assertThat(Links.deadUnder(folder)).containsExactly("a.md: c.md", "a.md: b.md#here", "a.md: c.png", "a.md: ..");
    }
}
