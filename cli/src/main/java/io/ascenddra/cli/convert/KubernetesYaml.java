package io.ascenddra.cli.convert;

import io.ascenddra.api.RefusedException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.dataformat.yaml.YAMLMapper;
import tools.jackson.dataformat.yaml.YAMLWriteFeature;

/**
 * Kubernetes reads YAML 1.1, where {@code 0644} is octal, {@code yes} is true and {@code <<} merges. The libraries here
 * read 1.2 and follow no alias, which would change what a converted manifest means.
 */
final class KubernetesYaml {
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
    private static final int DEEPEST = 200;
    private static final int MOST_NODES = 2_000_000;
    private static final YAMLMapper WRITER = YAMLMapper.builder()
            .disable(YAMLWriteFeature.WRITE_DOC_START_MARKER, YAMLWriteFeature.SPLIT_LINES)
            .enable(YAMLWriteFeature.LITERAL_BLOCK_STYLE)
            .build();

    private int nodes;

    private KubernetesYaml() {}

    /** A document of only comments is null. */
    static JsonNode read(String document) {
        LoadSettings settings = LoadSettings.builder()
                .setCodePointLimit(Integer.MAX_VALUE)
                .setMaxAliasesForCollections(MOST_NODES)
                .build();
        try {
            return new Compose(settings)
                    .composeString(document)
                    .map(root -> new KubernetesYaml().tree(root, 0))
                    .orElse(NODES.nullNode());
        } catch (YamlEngineException e) {
            throw new RefusedException(
                    "not valid YAML: " + String.valueOf(e.getMessage()).replaceAll("\\s+", " "));
        } catch (StackOverflowError e) {
            throw tooLarge();
        }
    }

    /** Every string is quoted, so none can be taken for something else. */
    static String write(JsonNode object) {
        return WRITER.writeValueAsString(object);
    }

    private JsonNode tree(Node node, int depth) {
        if (depth > DEEPEST || ++nodes > MOST_NODES) {
            throw tooLarge();
        }
        if (node instanceof SequenceNode sequence) {
            return NODES.arrayNode()
                    .addAll(sequence.getValue().stream()
                            .map(item -> tree(item, depth + 1))
                            .toList());
        }
        if (node instanceof MappingNode mapping) {
            return mapping(mapping, depth);
        }
        ScalarNode scalar = (ScalarNode) node;
        return scalar.isPlain() ? plain(scalar.getValue()) : NODES.stringNode(scalar.getValue());
    }

    private ObjectNode mapping(MappingNode mapping, int depth) {
        ObjectNode object = NODES.objectNode();
        Set<String> seen = new HashSet<>();
        for (NodeTuple entry : mapping.getValue()) {
            if (!(entry.getKeyNode() instanceof ScalarNode key) || !seen.add(key.getValue())) {
                throw new RefusedException("the key at line %d is given twice, or is not text; keep one"
                        .formatted(entry.getKeyNode()
                                .getStartMark()
                                .map(mark -> mark.getLine() + 1)
                                .orElse(0)));
            }
            JsonNode value = tree(entry.getValueNode(), depth + 1);
            if (key.isPlain() && key.getValue().equals("<<")) {
                (value.isArray() ? value.valueStream() : Stream.of(value))
                        .forEach(merged -> merged.forEachEntry(object::putIfAbsent));
            } else {
                object.set(key.getValue(), value);
            }
        }
        return object;
    }

    private static JsonNode plain(String text) {
        if (text.matches("|~|null|Null|NULL")) {
            return NODES.nullNode();
        }
        if (text.matches("[yYnN]|[Yy]es|YES|[Nn]o|NO|[Tt]rue|TRUE|[Ff]alse|FALSE|[Oo]n|ON|[Oo]ff|OFF")) {
            return NODES.booleanNode(text.matches("(?i)y|yes|true|on"));
        }
        String digits = text.startsWith("_") || text.length() > DEEPEST ? "" : text.replace("_", "");
        if (digits.matches("[-+]?0o?[0-7]+")) {
            return NODES.numberNode(new BigInteger(digits.replace("o", ""), 8));
        }
        if (digits.matches("[-+]?0x\\p{XDigit}+")) {
            return NODES.numberNode(new BigInteger(digits.replace("x", ""), 16));
        }
        return digits.matches("[-+]?(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d{1,2})?")
                ? NODES.numberNode(new BigDecimal(digits))
                : NODES.stringNode(text);
    }

    private static RefusedException tooLarge() {
        return new RefusedException("nested or repeated far beyond any manifest; check its aliases");
    }
}
