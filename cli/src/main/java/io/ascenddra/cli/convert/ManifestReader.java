package io.ascenddra.cli.convert;

import io.ascenddra.api.RefusedException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.reader.UnicodeReader;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Reads a file of manifests. As for kubectl, it is either JSON objects that follow each other, or YAML documents. */
final class ManifestReader {
    private static final int MAX_BYTES = 32 << 20;
    private static final int MAX_EXPONENT = 308;
    private static final String OUT_OF_RANGE = "a number is out of range; correct it, or quote it";

    /** JSON needs its own parser: YAML 1.1 has no {@code \/} escape and no documents without a separator. */
    private static final Pattern JSON_START = Pattern.compile("\\s*+\\{\\s*+\"");

    private static final JsonMapper JSON = JsonMapper.builder(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxNestingDepth(JsonTreeConstructor.MAX_DEPTH)
                            .build())
                    .build())
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .disable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    private ManifestReader() {}

    /** {@code -} is standard input. */
    static List<Document> read(String file) {
        try (InputStream in = file.equals("-") ? System.in : Files.newInputStream(Path.of(file))) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw new RefusedException(file + ": larger than 32Mi; split it");
            }
            StringWriter text = new StringWriter();
            new UnicodeReader(new ByteArrayInputStream(bytes)).transferTo(text);
            return parse(file, text.toString());
        } catch (CharacterCodingException e) {
            throw new RefusedException(file + ": not text in UTF-8 or UTF-16; save it as UTF-8");
        } catch (IOException | InvalidPathException e) {
            throw new RefusedException("cannot read %s (%s); give a file, or - for standard input".formatted(file, e));
        }
    }

    static List<Document> parse(String file, String text) {
        List<Document> documents =
                JSON_START.matcher(text).lookingAt() ? parseJson(file, text) : YamlDocuments.parse(file, text);
        if (documents.stream().noneMatch(document -> document.object().isObject())) {
            throw new RefusedException(file + ": holds no manifest; check the path");
        }
        return documents;
    }

    /** Numbers are written without an exponent, so {@code 1e999999999} would take a gigabyte. */
    private static boolean hasHugeExponent(JsonNode value) {
        return value.isNumber()
                ? Math.abs((long) value.decimalValue().scale()) > MAX_EXPONENT
                : value.valueStream().anyMatch(ManifestReader::hasHugeExponent);
    }

    private static List<Document> parseJson(String file, String text) {
        List<Document> documents = new ArrayList<>();
        try (JsonParser parser = JSON.createParser(text)) {
            while (parser.nextToken() != null) {
                String place = Document.place(file, documents.size());
                JsonNode object = JSON.readTree(parser);
                if (!object.isObject()) {
                    throw new RefusedException("not a manifest, which is an object with apiVersion and kind").in(place);
                }
                if (hasHugeExponent(object)) {
                    throw new RefusedException(OUT_OF_RANGE).in(place);
                }
                documents.add(new Document(place, object, null));
            }
            return documents;
        } catch (NumberFormatException e) {
            throw new RefusedException(OUT_OF_RANGE).in(Document.place(file, documents.size()));
        } catch (JacksonException e) {
            String line =
                    e.getLocation() == null ? "" : " at line " + e.getLocation().getLineNr();
            throw new RefusedException("not valid JSON%s: %s; if the file is YAML, start it with a line of ---"
                            .formatted(line, e.getOriginalMessage()))
                    .in(Document.place(file, documents.size()));
        }
    }
}
