package io.ascenddra.controller.extender;

import io.ascenddra.api.RefusedException;
import io.ascenddra.api.Serialization;
import io.fabric8.kubernetes.api.model.Pod;
import java.io.InputStream;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.util.TokenBuffer;

/**
 * Reads the pod and the nodes' names, and streams past everything else: Volcano sends each node with all of its pods.
 * Go gives a field without a tag its own name, hence the capitals.
 */
final class ExtenderArgsReader {
    private static final long MAX_BODY = 256L << 20;
    private static final int MAX_NODES = 20_000;
    private static final int MAX_NAME_LENGTH = 253;
    private static final int MAX_POD_TOKENS = 100_000;

    /** The API server stores no larger object. */
    private static final int MAX_POD_BYTES = 3 << 20;

    private static final JsonMapper STREAM = JsonMapper.builder(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxDocumentLength(MAX_BODY)
                            .maxStringLength(MAX_POD_BYTES)
                            .build())
                    .disable(StreamReadFeature.AUTO_CLOSE_SOURCE)
                    .build())
            .build();
    private static final JsonMapper PODS = Serialization.mapper().build();

    /** From kube-scheduler with and without {@code nodeCacheCapable}, and from Volcano. {@code *} is any element. */
    private static final Set<String> NODE_NAMES =
            Set.of("/NodeNames/*", "/Nodes/items/*/metadata/name", "/nodes/*/Name");

    private static final String POD = "/Pod";
    private static final String VOLCANO_POD = "/task/Pod";
    private static final Set<String> PARENTS = Set.of(
            "",
            "/NodeNames",
            "/Nodes",
            "/Nodes/items",
            "/Nodes/items/*",
            "/Nodes/items/*/metadata",
            "/nodes",
            "/nodes/*",
            "/task");

    private final JsonParser parser;
    private final Set<String> nodes = new LinkedHashSet<>();
    private @Nullable Pod pod;
    private boolean fromVolcano;

    private ExtenderArgsReader(JsonParser parser) {
        this.parser = parser;
    }

    static ExtenderArgs read(InputStream body) {
        try (JsonParser parser = STREAM.createParser(body)) {
            if (parser.nextToken() != JsonToken.START_OBJECT) {
                throw new RefusedException("it is not a JSON object");
            }
            ExtenderArgsReader reader = new ExtenderArgsReader(parser);
            reader.value("");
            Pod pod = reader.pod;
            if (pod == null || pod.getMetadata() == null || pod.getSpec() == null) {
                throw new RefusedException(
                        "it has no pod; send kube-scheduler's ExtenderArgs or Volcano's PrioritizeRequest");
            }
            return new ExtenderArgs(pod, List.copyOf(reader.nodes), reader.fromVolcano);
        }
    }

    private void value(String path) {
        JsonToken token = parser.currentToken();
        if (token == JsonToken.VALUE_STRING && NODE_NAMES.contains(path)) {
            addNode(parser.getString());
        } else if (token == JsonToken.START_OBJECT && (path.equals(POD) || path.equals(VOLCANO_POD))) {
            fromVolcano = path.equals(VOLCANO_POD);
            pod = readPod();
        } else if (token.isStructStart() && PARENTS.contains(path)) {
            while (!parser.nextValue().isStructEnd()) {
                value(path + "/" + (token == JsonToken.START_ARRAY ? "*" : parser.currentName()));
            }
        } else {
            parser.skipChildren();
        }
    }

    private void addNode(String name) {
        nodes.add(name);
        if (nodes.size() > MAX_NODES || name.length() > MAX_NAME_LENGTH) {
            throw new StreamConstraintsException(
                    "the limit is %d nodes, with names of %d characters".formatted(MAX_NODES, MAX_NAME_LENGTH));
        }
    }

    private Pod readPod() {
        long start = parser.currentLocation().getByteOffset();
        try (TokenBuffer copy = TokenBuffer.forGeneration()) {
            for (int tokens = 0, depth = 0; ; parser.nextToken()) {
                copy.copyCurrentEvent(parser);
                if (++tokens > MAX_POD_TOKENS || parser.currentLocation().getByteOffset() - start > MAX_POD_BYTES) {
                    throw new StreamConstraintsException(
                            "the limit for the pod is 3Mi and %d JSON tokens".formatted(MAX_POD_TOKENS));
                }
                depth += parser.currentToken().isStructStart()
                        ? 1
                        : parser.currentToken().isStructEnd() ? -1 : 0;
                if (depth == 0) {
                    return PODS.readValue(copy, Pod.class);
                }
            }
        }
    }
}
