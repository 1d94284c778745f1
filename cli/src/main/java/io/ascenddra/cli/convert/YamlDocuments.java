package io.ascenddra.cli.convert;

import static java.util.stream.Collectors.joining;

import io.ascenddra.api.RefusedException;
import java.util.ArrayList;
import java.util.List;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.composer.Composer;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.events.DocumentEndEvent;
import org.yaml.snakeyaml.events.DocumentStartEvent;
import org.yaml.snakeyaml.events.Event;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.StreamReader;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.NullNode;

/** Reads the YAML documents of one file. Each keeps its own text, which the parser's marks delimit. */
final class YamlDocuments {
    /** SnakeYAML takes quadratic time over one word or line. No Kubernetes object is larger than this. */
    private static final int MAX_TOKEN_LENGTH = 3 << 19;

    private final String file;
    private final String source;
    private final List<Document> documents = new ArrayList<>();

    /** How much of the source has been consumed: in code points as marks count, and in chars. */
    private int codePoints;

    private int chars;

    private YamlDocuments(String file, String source) {
        this.file = file;
        this.source = source;
    }

    static List<Document> parse(String file, String source) {
        YamlDocuments reader = new YamlDocuments(file, source);
        try {
            reader.readAll();
            return reader.documents;
        } catch (RefusedException e) {
            throw reader.refusal(String.valueOf(e.getMessage()));
        } catch (YAMLException | IllegalArgumentException e) {
            // SnakeYAML throws the latter for some malformed escapes and tags.
            throw reader.refusal("not valid YAML: "
                    + String.valueOf(e.getMessage()).replaceAll("\\s+", " ").strip());
        }
    }

    private RefusedException refusal(String cause) {
        boolean mayBeTemplate = source.indexOf("{{", chars) >= 0 || source.indexOf("{%", chars) >= 0;
        return new RefusedException(
                        mayBeTemplate
                                ? cause + ". If this is a template, convert what Helm or Jinja renders from it"
                                : cause)
                .in(place());
    }

    private void readAll() {
        LoaderOptions options = new LoaderOptions();
        options.setCodePointLimit(Integer.MAX_VALUE);
        options.setMaxAliasesForCollections(Integer.MAX_VALUE);
        options.setNestingDepthLimit(JsonTreeConstructor.MAX_DEPTH);
        List<Event> ends = new ArrayList<>();
        ParserImpl parser = new ParserImpl(new BoundedReader(source), options) {
            @Override
            public Event getEvent() {
                Event event = super.getEvent();
                if (event instanceof DocumentEndEvent) {
                    ends.add(event);
                }
                return event;
            }
        };
        Composer composer = new Composer(parser, KubernetesResolver.INSTANCE, options);
        JsonTreeConstructor constructor = new JsonTreeConstructor(source.length());
        while (composer.checkNode()) {
            DocumentStartEvent start = (DocumentStartEvent) parser.peekEvent();
            int firstLine = 0;
            if (start.getExplicit()) {
                add(NullNode.getInstance(), textUpTo(start.getStartMark()));
                textUpTo(start.getEndMark());
                firstLine = start.getEndMark().getLine() + 1;
            }
            Node root = composer.getNode();
            Event end = ends.remove(0);
            add(
                    constructor.toJson(
                            root, Math.min(firstLine, root.getStartMark().getLine())),
                    textUpTo(end.getStartMark()));
            textUpTo(end.getEndMark());
        }
        add(NullNode.getInstance(), source.substring(chars));
    }

    /** Consumes the source up to the mark. */
    private String textUpTo(Mark mark) {
        int from = chars;
        chars = source.offsetByCodePoints(chars, mark.getIndex() - codePoints);
        codePoints = mark.getIndex();
        return source.substring(from, chars);
    }

    /** A null object stands for text that has only comments. */
    private void add(JsonNode object, String text) {
        if (!object.isObject() && !object.isNull()) {
            throw new RefusedException("not a manifest, which is a mapping with apiVersion and kind");
        }
        if (!text.isBlank()) {
            String lines = text.lines().dropWhile(String::isBlank).collect(joining("\n", "", "\n"));
            documents.add(new Document(place(), object, lines));
        }
    }

    private String place() {
        return Document.place(file, documents.size());
    }

    private static final class BoundedReader extends StreamReader {
        BoundedReader(String source) {
            super(source);
        }

        @Override
        public int peek(int ahead) {
            if (ahead > MAX_TOKEN_LENGTH) {
                throw new RefusedException(
                        "line %d of the file is longer than 1.5Mi, which is more than Kubernetes stores; shorten it"
                                .formatted(getLine() + 1));
            }
            return super.peek(ahead);
        }
    }
}
