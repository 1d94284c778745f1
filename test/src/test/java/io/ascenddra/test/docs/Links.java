package io.ascenddra.test.docs;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.commonmark.ext.heading.anchor.HeadingAnchorExtension;
import org.commonmark.node.AbstractVisitor;
import org.commonmark.node.Image;
import org.commonmark.node.Link;
import org.commonmark.node.Node;
import org.commonmark.parser.Parser;
import org.commonmark.renderer.html.HtmlRenderer;

/** Follows the relative links of Markdown pages. Headings get their anchors as on GitHub. */
final class Links {
    private static final HtmlRenderer HTML = HtmlRenderer.builder()
            .extensions(List.of(HeadingAnchorExtension.create()))
            .build();

    private Links() {}

    /** Each link of a page under the folder that leads to no file or heading under it, as {@code PAGE: LINK}. */
    static List<String> deadUnder(Path folder) {
        return SourceFiles.under(folder).stream()
                .filter(file -> file.toString().endsWith(".md"))
                .flatMap(page -> of(page).stream()
                        .filter(link -> isDead(link, page, folder))
                        .map(link -> folder.relativize(page) + ": " + link))
                .toList();
    }

    static boolean isDead(String link, Path page, Path folder) {
        URI uri = URI.create(link);
        if (uri.isAbsolute()) {
            return false;
        }
        Path target = uri.getPath().isEmpty()
                ? page
                : page.resolveSibling(uri.getPath()).normalize();
        return !target.startsWith(folder)
                || !Files.exists(target)
                || (uri.getFragment() != null
                        && !HTML.render(parse(target)).contains(" id=\"" + uri.getFragment() + "\">"));
    }

    private static List<String> of(Path page) {
        List<String> links = new ArrayList<>();
        parse(page).accept(new AbstractVisitor() {
            @Override
            public void visit(Link link) {
                links.add(link.getDestination());
                visitChildren(link);
            }

            @Override
            public void visit(Image image) {
                links.add(image.getDestination());
            }
        });
        return links;
    }

    private static Node parse(Path page) {
        try {
            return Parser.builder().build().parse(Files.readString(page));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
