package io.ascenddra.cli.convert;

import static java.util.stream.Collectors.joining;
import io.ascenddra.cli.output.Output;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.dataformat.yaml.YAMLMapper;
import tools.jackson.dataformat.yaml.YAMLWriteFeature;

/** Writes manifests as YAML documents or as one JSON List. */
final class ManifestWriter {
    /** Quotes every string value, so that YAML 1.1 cannot read one as another type. */
    private static final YAMLMapper YAML = YAMLMapper.builder()
            .disable(YAMLWriteFeature.WRITE_DOC_START_MARKER, YAMLWriteFeature.SPLIT_LINES)
            .enable(YAMLWriteFeature.LITERAL_BLOCK_STYLE)
            .build();

    private ManifestWriter() {}

    static String asYaml(List<Document> documents) {
        return documents.stream()
                .map(document -> document.text() == null ? YAML.writeValueAsString(document.object()) : document.text())
                .collect(joining("---\n"));
    }

    static String asJson(List<Document> documents) {
        ObjectNode list = YAML.createObjectNode().put("apiVersion", "v1").put("kind", "List");
        ArrayNode items = list.putArray("items");
        documents.stream()
                .map(Document::object)
                .filter(JsonNode::isObject)
                .flatMap(object -> Converter.isList(object) ? object.path("items").valueStream() : Stream.of(object))
                .forEach(items::add);
        return Output.json(list) + "\n";
    }
}
