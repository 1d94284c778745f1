package io.ascenddra.cli.convert;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.ascenddra.api.RefusedException;
import java.math.BigDecimal;
import java.util.Base64;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Function;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.constructor.AbstractConstruct;
import org.yaml.snakeyaml.constructor.SafeConstructor;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Builds the JSON that kubectl would send for each YAML document of one file, with aliases and merges expanded. */
final class JsonTreeConstructor extends SafeConstructor {
    static final int MAX_DEPTH = 200;

    /** A node counts as this many characters, in addition to its text. */
    private static final int NODE_SIZE = 8;

    /** The characters that aliases may add to a file. */
    private static final long MAX_EXPANSION = 16 << 20;

    private static final Set<Tag> SCALAR_TAGS = Set.of(Tag.NULL, Tag.BOOL, Tag.INT, Tag.FLOAT, Tag.BINARY);

    private long remainingSize;

    JsonTreeConstructor(int fileLength) {
        super(new LoaderOptions());
        remainingSize = (long) NODE_SIZE * fileLength + MAX_EXPANSION;
        setWrappedToRootException(true);
        ConstructYamlInt integers = new ConstructYamlInt();
        construct(
                Tag.INT,
                node -> integers.construct(new ScalarNode(
                        Tag.INT,
                        node.getValue().replace("0o", "0"),
                        node.getStartMark(),
                        node.getEndMark(),
                        node.getScalarStyle())));
        construct(Tag.FLOAT, node -> new BigDecimal(node.getValue().replace("_", "")));
        construct(Tag.BOOL, node -> node.getValue().matches("(?i)y|yes|true|on"));
        construct(Tag.BINARY, node -> new String(Base64.getMimeDecoder().decode(node.getValue()), UTF_8));
    }

    /** {@code firstLine} is the document's first line in the file, counted from 0. */
    JsonNode toJson(Node root, int firstLine) {
        prepare(root, 0, firstLine);
        return JsonMapper.shared().valueToTree(constructDocument(root));
    }

    /** Refuses what has no JSON form or expands without bound, and drops the tags that Kubernetes ignores. */
    private void prepare(Node node, int depth, int firstLine) {
        remainingSize -= NODE_SIZE
                + (node instanceof ScalarNode scalar ? scalar.getValue().length() : 0);
        if (depth > MAX_DEPTH || remainingSize < 0) {
            throw new RefusedException("nested or repeated far beyond any manifest; check its aliases");
        }
        if (node instanceof SequenceNode sequence) {
            node.setTag(Tag.SEQ);
            sequence.getValue().forEach(item -> prepare(item, depth + 1, firstLine));
        } else if (node instanceof MappingNode mapping) {
            node.setTag(Tag.MAP);
            prepareEntries(mapping, depth, firstLine);
        } else if (!SCALAR_TAGS.contains(node.getTag()) || isMistagged((ScalarNode) node)) {
            node.setTag(Tag.STR);
        }
    }

    private void prepareEntries(MappingNode mapping, int depth, int firstLine) {
        Set<String> keys = new HashSet<>();
        for (NodeTuple entry : mapping.getValue()) {
            Node key = entry.getKeyNode();
            if (!(key instanceof ScalarNode scalar) || key.getTag().equals(Tag.NULL) || !keys.add(scalar.getValue())) {
                int line = key.getStartMark().getLine() + 1;
                throw new RefusedException(
                        "the key at line %d is given twice, or is not text (line %d of the file); keep one"
                                .formatted(line - firstLine, line));
            }
            if (!key.getTag().equals(Tag.MERGE)) {
                prepare(key, depth + 1, firstLine);
            }
            prepare(entry.getValueNode(), depth + 1, firstLine);
        }
    }

    /** An explicit tag, as in {@code !!float 1e999999999}, bypasses the resolver's limits on numbers. */
    private static boolean isMistagged(ScalarNode node) {
        Set<Tag> numbers = Set.of(Tag.INT, Tag.FLOAT);
        return numbers.contains(node.getTag())
                && !numbers.contains(KubernetesResolver.INSTANCE.resolve(node.getNodeId(), node.getValue(), true));
    }

    private void construct(Tag tag, Function<ScalarNode, Object> value) {
        yamlConstructors.put(tag, new AbstractConstruct() {
            @Override
            public Object construct(Node node) {
                return value.apply((ScalarNode) node);
            }
        });
    }
}
