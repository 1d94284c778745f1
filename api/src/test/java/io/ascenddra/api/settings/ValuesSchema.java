package io.ascenddra.api.settings;

import static java.util.stream.Collectors.joining;

import java.util.Map;
import org.apache.commons.text.WordUtils;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.dataformat.yaml.YAMLMapper;
import tools.jackson.dataformat.yaml.YAMLWriteFeature;

/** Renders the defaults and the keys of a JSON schema as YAML, and its values as Markdown. */
record ValuesSchema(JsonNode root) {
    private static final YAMLMapper YAML = YAMLMapper.builder()
            .disable(YAMLWriteFeature.WRITE_DOC_START_MARKER)
            .enable(YAMLWriteFeature.INDENT_ARRAYS_WITH_INDICATOR)
            .build();

    /** Each property below the pointer, with its description as a comment. Each needs a default or properties of its own. */
    String defaults(String pointer) {
        StringBuilder yaml = new StringBuilder();
        root.at(pointer).required("properties").forEachEntry((key, property) -> {
            WordUtils.wrap(property.path("description").asString(""), 110, "\n", false)
                    .lines()
                    .forEach(line -> yaml.append("# ").append(line).append('\n'));
            yaml.append(
                    property.has("default")
                            ? YAML.writeValueAsString(Map.of(key, property.get("default")))
                            : key + ":\n"
                                    + defaults(pointer + "/properties/" + key).indent(2));
        });
        return yaml.toString();
    }

    /** A section for each top-level key, with a row for each value below it. */
    String tables() {
        StringBuilder markdown = new StringBuilder();
        root.required("properties").forEachEntry((key, group) -> {
            markdown.append("\n## ").append(key).append("\n\n");
            group.optional("description")
                    .ifPresent(text -> markdown.append(text.asString()).append("\n\n"));
            markdown.append("| Value | Default | Meaning |\n|---|---|---|\n").append(rows(key, group));
        });
        return markdown.toString();
    }

    private static String rows(String path, JsonNode schema) {
        if (schema.has("default")) {
            return "| `%s` | `%s` | %s |\n"
                    .formatted(
                            path,
                            schema.get("default"),
                            schema.path("description").asString("").replace("|", "\\|"));
        }
        return schema.required("properties")
                .propertyStream()
                .map(property -> rows(path + "." + property.getKey(), property.getValue()))
                .collect(joining());
    }

    String keys() {
        return YAML.writeValueAsString(keysBelow(root));
    }

    /** Null for a value that contains no fixed keys. */
    private JsonNode keysBelow(JsonNode schema) {
        if (schema.has("$ref")) {
            return keysBelow(root.requiredAt(schema.get("$ref").asString().substring(1)));
        }
        if (schema.has("items")) {
            JsonNode item = keysBelow(schema.get("items"));
            return item.isNull() ? item : YAML.createArrayNode().add(item);
        }
        if (schema.has("additionalProperties")) {
            JsonNode value = keysBelow(schema.get("additionalProperties"));
            return value.isNull() ? value : YAML.createObjectNode().set("*", value);
        }
        ObjectNode keys = YAML.createObjectNode();
        schema.path("properties").forEachEntry((key, property) -> keys.set(key, keysBelow(property)));
        return keys.isEmpty() ? YAML.nullNode() : keys;
    }
}
