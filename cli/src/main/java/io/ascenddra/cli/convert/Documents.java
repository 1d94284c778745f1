package io.ascenddra.cli.convert;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.ascenddra.api.RefusedException;
import io.ascenddra.cli.output.Output;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Reads manifests as kubectl does, and writes them back. */
final class Documents {
    private static final int LIMIT = 32 << 20;
    private static final Pattern SEPARATOR = Pattern.compile(
            "^(?:---(?:[ \\t]*$\\n?|[ \\t]+)|\\.\\.\\.[ \\t]*$\\n?)", Pattern.MULTILINE | Pattern.UNIX_LINES);
    private static final JsonMapper JSON = JsonMapper.builder()
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .disable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    private Documents() {}

    static List<Document> read(String file) {
        try (InputStream in = file.equals("-") ? System.in : Files.newInputStream(Path.of(file))) {
            byte[] bytes = in.readNBytes(LIMIT + 1);
            if (bytes.length > LIMIT) {
                throw new RefusedException(file + ": larger than 32Mi; split it");
            }
            return parse(file, decode(bytes));
        } catch (CharacterCodingException e) {
            throw new RefusedException(file + ": not text in UTF-8 or UTF-16; save it as UTF-8");
        } catch (IOException | InvalidPathException e) {
            throw new RefusedException("cannot read %s (%s); give a file, or - for standard input".formatted(file, e));
        }
    }

    static String asYaml(List<Document> documents) {
        return documents.stream()
                .map(document -> document.text() == null ? KubernetesYaml.write(document.object()) : document.text())
                .map(text -> text.endsWith("\n") ? text : text + "\n")
                .collect(joining("---\n"));
    }

    static String asJson(List<Document> documents) {
        ObjectNode list = JSON.createObjectNode().put("apiVersion", "v1").put("kind", "List");
        ArrayNode items = list.putArray("items");
        documents.stream()
                .map(Document::object)
                .filter(JsonNode::isObject)
                .flatMap(object ->
                        Converter.isList(object) ? object.path("items").valueStream() : Stream.of(object))
                .forEach(items::add);
        return Output.json(list) + "\n";
    }

    /** PowerShell writes UTF-16, and says so with a byte order mark. */
    private static String decode(byte[] bytes) throws CharacterCodingException {
        boolean wide =
                HexFormat.of().formatHex(bytes, 0, Math.min(2, bytes.length)).matches("fffe|feff");
        Charset charset = wide ? StandardCharsets.UTF_16 : UTF_8;
        return charset.newDecoder()
                .decode(ByteBuffer.wrap(bytes))
                .toString()
                .replaceFirst("^\uFEFF", "")
                .replaceAll("\r\n?", "\n");
    }

    private static List<Document> parse(String file, String text) {
        List<Document> documents = new ArrayList<>();
        json(text).forEach(object -> documents.add(new Document(place(file, documents), object, null)));
        if (documents.isEmpty()) {
            for (String part : SEPARATOR.split(text, -1)) {
                if (!part.isBlank()) {
                    documents.add(yaml(place(file, documents), part));
                }
            }
        }
        if (documents.stream().noneMatch(document -> document.object().isObject())) {
            throw new RefusedException(file + ": holds no manifest; check the path");
        }
        return documents;
    }

    /** Empty unless all of it is JSON objects, which may follow each other with nothing between. */
    private static List<JsonNode> json(String text) {
        try (var values = JSON.readerFor(JsonNode.class).<JsonNode>readValues(text)) {
            List<JsonNode> objects = values.readAll();
            return objects.stream().allMatch(JsonNode::isObject) ? objects : List.of();
        } catch (JacksonException e) {
            return List.of();
        }
    }

    private static Document yaml(String place, String text) {
        try {
            JsonNode object = KubernetesYaml.read(text);
            if (!object.isObject() && !object.isNull()) {
                throw new RefusedException("not a manifest, which is a mapping with apiVersion and kind");
            }
            return new Document(place, object, text);
        } catch (RefusedException e) {
            throw e.in(place);
        }
    }

    private static String place(String file, List<Document> before) {
        return file + ", document " + (before.size() + 1);
    }
}
