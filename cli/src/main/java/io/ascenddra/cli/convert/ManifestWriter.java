package io.ascenddra.cli.convert;

import static java.util.stream.Collectors.joining;

import io.ascenddra.cli.output.Output;
import java.io.StringWriter;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.DumperOptions.FlowStyle;
import org.yaml.snakeyaml.DumperOptions.ScalarStyle;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.constructor.SafeConstructor;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeId;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.representer.Representer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Writes manifests as YAML documents or as one JSON List. */
final class ManifestWriter {
    /** Characters that YAML 1.1 reads as line breaks. Only a quoted string preserves all of them. */
    private static final Pattern LINE_BREAK = Pattern.compile("[\\n\\r\\x85\\x{2028}\\x{2029}]");

    private ManifestWriter() {}

    static String asYaml(List<Document> documents) {
        String yaml = documents.stream()
                .map(document -> document.text() == null ? write(document.object()) : document.text())
                .collect(joining("---\n"));
        // A file that starts with a brace would be read as JSON.
        return yaml.stripLeading().startsWith("{") ? "---\n" + yaml : yaml;
    }

    static String asJson(List<Document> documents) {
        ObjectNode list =
                JsonNodeFactory.instance.objectNode().put("apiVersion", "v1").put("kind", "List");
        ArrayNode items = list.putArray("items");
        documents.stream()
                .map(Document::object)
                .filter(JsonNode::isObject)
                .flatMap(object ->
                        Converter.isList(object) ? object.path("items").valueStream() : Stream.of(object))
                .forEach(items::add);
        return Output.json(list) + "\n";
    }

    /** Given Kubernetes' resolver, SnakeYAML quotes each key that Kubernetes would read as another type. */
    private static String write(JsonNode object) {
        DumperOptions options = new DumperOptions();
        options.setSplitLines(false);
        LoaderOptions unused = new LoaderOptions();
        StringWriter text = new StringWriter();
        new Yaml(new SafeConstructor(unused), new Representer(options), options, unused, KubernetesResolver.INSTANCE)
                .serialize(toNode(object), text);
        return text.toString();
    }

    private static Node toNode(JsonNode value) {
        if (value.isObject()) {
            List<NodeTuple> entries = value.propertyStream()
                    .map(entry -> new NodeTuple(key(entry.getKey()), toNode(entry.getValue())))
                    .toList();
            return new MappingNode(Tag.MAP, entries, FlowStyle.BLOCK);
        }
        if (value.isArray()) {
            return new SequenceNode(
                    Tag.SEQ, value.valueStream().map(ManifestWriter::toNode).toList(), FlowStyle.BLOCK);
        }
        if (value.isString()) {
            return string(
                    value.asString(),
                    suitsLiteralBlock(value.asString()) ? ScalarStyle.LITERAL : ScalarStyle.DOUBLE_QUOTED);
        }
        String text = value.isNumber() ? value.decimalValue().toPlainString() : value.toString();
        return new ScalarNode(
                KubernetesResolver.INSTANCE.resolve(NodeId.scalar, text, true), text, null, null, ScalarStyle.PLAIN);
    }

    private static Node key(String text) {
        return string(text, LINE_BREAK.matcher(text).find() ? ScalarStyle.DOUBLE_QUOTED : ScalarStyle.PLAIN);
    }

    /** Whether the text has several lines, and a literal block preserves it. */
    private static boolean suitsLiteralBlock(String text) {
        return text.contains("\n")
                && !Character.isWhitespace(text.charAt(0))
                && !LINE_BREAK.matcher(text.replace("\n", "")).find();
    }

    private static Node string(String text, ScalarStyle style) {
        return new ScalarNode(Tag.STR, text, null, null, style);
    }
}
