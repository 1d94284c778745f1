package io.ascenddra.api.input;

import static java.util.Comparator.comparingInt;

import io.ascenddra.api.RefusedException;
import java.lang.reflect.RecordComponent;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.cfg.EnumFeature;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.dataformat.yaml.YAMLMapper;
import tools.jackson.dataformat.yaml.YAMLParser;

/**
 * Reads user-written YAML or JSON into records, and refuses unknown keys. Every error names the path, and an unknown
 * key's error also names the nearest valid key. Lists, maps, booleans and {@code @Nullable} components may be omitted.
 */
public final class StrictReader {
    private static final ObjectMapper YAML = YAMLMapper.builder()
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .disable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
            .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
            .enable(EnumFeature.FAIL_ON_NUMBERS_FOR_ENUMS)
            .build();

    private static final int MAX_DEPTH = 32;

    private final Shape root;

    private StrictReader(Shape root) {
        this.root = root;
    }

    /** One YAML or JSON document, which may be empty. */
    public static JsonNode parse(byte[] text) {
        try {
            refuseAliases(text);
            JsonNode tree = YAML.readTree(text);
            return tree.isMissingNode() || tree.isNull() ? YAML.createObjectNode() : tree;
        } catch (JacksonException e) {
            String line =
                    e.getLocation() == null ? "" : " at line " + e.getLocation().getLineNr();
            throw new RefusedException("not one valid YAML document%s: %s".formatted(line, e.getOriginalMessage()));
        }
    }

    /** Jackson would read an alias as a string that holds the anchor's name. */
    private static void refuseAliases(byte[] text) {
        try (YAMLParser parser = (YAMLParser) YAML.createParser(text)) {
            while (parser.nextToken() != null) {
                if (parser.isCurrentAlias()) {
                    throw new RefusedException("the alias *%s at line %d is not supported; write its value in full"
                            .formatted(
                                    parser.getString(),
                                    parser.currentTokenLocation().getLineNr()));
                }
            }
        }
    }

    /** A value that already is a tree is returned as it is, not copied. */
    public static JsonNode tree(Object value) {
        return value instanceof JsonNode node ? node : YAML.valueToTree(value);
    }

    public static <T> T read(JsonNode document, Class<T> type) {
        checkDepth(document, 0);
        Shape shape = new Shape(type);
        JsonNode completed = document.deepCopy();
        new StrictReader(shape).check(completed, shape, "");
        return YAML.treeToValue(completed, type);
    }

    /** Jackson copies and prints a tree recursively, so a deep one would overflow the stack. */
    private static void checkDepth(JsonNode node, int depth) {
        if (depth > MAX_DEPTH) {
            throw new RefusedException("nested more than %d levels deep, which no valid value is".formatted(MAX_DEPTH));
        }
        node.forEach(child -> checkDepth(child, depth + 1));
    }

    /** Checks children before their parent, so that the error names the innermost invalid value. */
    private void check(JsonNode node, Shape shape, String path) {
        if (shape.is(List.class)) {
            require(node.isArray(), path, "a list", node);
            for (int i = 0; i < node.size(); i++) {
                check(node.get(i), shape.element(), path + "[" + i + "]");
            }
        } else if (shape.is(Map.class)) {
            require(node.isObject(), path, "a mapping", node);
            node.forEachEntry((key, value) -> check(value, shape.element(), Shape.child(path, key)));
        } else if (shape.fields().isEmpty()) {
            // Jackson would read blank text as 0, a number as a boolean or a date, and a timestamp as its date.
            boolean blank =
                    !node.isValueNode() || node.isNull() || node.asString().isBlank();
            boolean misread = node.isNumber()
                    ? shape.is(boolean.class) || shape.is(Boolean.class) || shape.is(LocalDate.class)
                    : shape.is(LocalDate.class) && node.toString().contains("T");
            require(!blank && !misread, path, describe(shape), node);
            convert(node, shape, path);
        } else {
            require(node.isObject(), path, "a mapping", node);
            checkKeys(node, shape, path);
            shape.fields().forEach(field -> checkField((ObjectNode) node, field, path));
            convert(node, shape, path);
        }
    }

    private void checkKeys(JsonNode node, Shape shape, String path) {
        List<String> valid =
                shape.fields().stream().map(RecordComponent::getName).toList();
        for (String key : node.propertyNames()) {
            if (!valid.contains(key)) {
                throw new RefusedException("%s: unknown key; the nearest valid key is %s"
                        .formatted(Shape.child(path, key), nearest(key, valid, path)));
            }
        }
    }

    /** Prefers a sibling key, unless a key elsewhere in the document is closer: then the key is probably misplaced. */
    private String nearest(String key, List<String> siblings, String path) {
        String sibling = Spelling.nearest(key, siblings);
        return root.paths().stream()
                .filter(other -> Spelling.distance(key, leaf(other)) < Math.min(3, Spelling.distance(key, sibling)))
                .min(comparingInt(other -> Spelling.distance(key, leaf(other))))
                .orElse(Shape.child(path, sibling));
    }

    private static String leaf(String path) {
        return path.substring(path.lastIndexOf('.') + 1);
    }

    private void checkField(ObjectNode parent, RecordComponent field, String parentPath) {
        Shape shape = Shape.of(field);
        String path = Shape.child(parentPath, field.getName());
        if (parent.hasNonNull(field.getName())) {
            check(parent.get(field.getName()), shape, path);
        } else if (shape.is(List.class)) {
            parent.putArray(field.getName());
        } else if (shape.is(Map.class)) {
            parent.putObject(field.getName());
        } else if (!shape.is(boolean.class) && !field.getAnnotatedType().isAnnotationPresent(Nullable.class)) {
            throw new RefusedException("%s: missing; give %s".formatted(path, describe(shape)));
        }
    }

    private static void convert(JsonNode node, Shape shape, String path) {
        try {
            YAML.treeToValue(node, shape.raw());
        } catch (JacksonException e) {
            if (e.getCause() instanceof RefusedException refusal) {
                throw path.isEmpty() ? refusal : refusal.in(path);
            }
            require(false, path, describe(shape), node);
        }
    }

    private static void require(boolean holds, String path, String expected, JsonNode found) {
        if (!holds) {
            throw new RefusedException(
                    "%s: expected %s, not %s".formatted(path.isEmpty() ? "the top level" : path, expected, found));
        }
    }

    private static String describe(Shape shape) {
        if (shape.raw().isEnum()) {
            return "one of "
                    + Stream.of(shape.raw().getEnumConstants())
                            .map(value -> tree(value).asString())
                            .toList();
        }
        return switch (shape.raw().getSimpleName()) {
            case "int", "Integer" -> "a whole number";
            case "double", "BigDecimal" -> "a number";
            case "LocalDate" -> "a date, such as 2026-03-01";
            case "boolean", "Boolean" -> "true or false";
            case "Bytes" -> "an amount of memory, such as 8Gi";
            case "String" -> "text";
            default -> "a mapping";
        };
    }
}
