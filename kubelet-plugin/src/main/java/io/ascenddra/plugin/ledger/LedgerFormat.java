package io.ascenddra.plugin.ledger;

import io.ascenddra.api.RefusedException;
import io.ascenddra.api.device.Capacity;
import java.util.List;
import java.util.Optional;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** The file format of an entry. Every release must read what earlier ones wrote, so a change needs a new version. */
final class LedgerFormat {
    private static final int VERSION = 1;
    private static final String QUOTA = "quota";
    private static final String LATENCY_SENSITIVE = "latencySensitive";
    private static final String LENDING = "lending";
    private static final String LENDS = "lends";
    private static final ObjectMapper JSON = JsonMapper.builder()
            .enable(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES)
            .enable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .build();

    record Versioned(int version, Entry entry) {}

    private LedgerFormat() {}

    static byte[] write(Entry entry) {
        JsonNode tree = JSON.valueToTree(new Versioned(VERSION, entry));
        for (ObjectNode share : sharesIn(tree.path("entry").path("items"))) {
            if (!share.path(LATENCY_SENSITIVE).asBoolean()) {
                share.remove(LATENCY_SENSITIVE);
            }
            if (share.path(LENDING).asString().equals(LENDS)) {
                share.remove(LENDING);
            }
            if (share.path(QUOTA).path(Capacity.PROCESSES).asInt() == Capacity.PROCESSES_PER_TENANT) {
                share.withObjectProperty(QUOTA).remove(Capacity.PROCESSES);
            }
        }
        return JSON.writeValueAsBytes(tree);
    }

    private static List<ObjectNode> sharesIn(JsonNode tree) {
        return tree.findParents(QUOTA).stream().map(ObjectNode.class::cast).toList();
    }

    /** Empty if the content is damaged. */
    static Optional<Entry> read(byte[] content) {
        try {
            JsonNode tree = JSON.readTree(content);
            int version = tree.path("version").asInt(0);
            if (version > VERSION) {
                throw new RefusedException(
                        "written in format %d by a newer release; install that release again".formatted(version));
            }
            if (version != VERSION || !tree.path("entry").isObject()) {
                return Optional.empty();
            }
            // These properties are optional and not a new version, so that a rollback works. A release that does
            // not know one rebuilds the entry from its claim, where a newer version would stop the whole node.
            for (JsonNode request : tree.withObjectProperty("entry").withObjectProperty("edits")) {
                request.withObject("").putIfAbsent("metadata", JSON.nullNode());
                request.withObjectProperty("chipVariables");
            }
            for (ObjectNode share : sharesIn(tree.path("entry").path("items"))) {
                share.putIfAbsent(LATENCY_SENSITIVE, share.booleanNode(false));
                share.putIfAbsent(LENDING, share.stringNode(LENDS));
                share.withObjectProperty(QUOTA)
                        .putIfAbsent(Capacity.PROCESSES, share.numberNode(Capacity.PROCESSES_PER_TENANT));
            }
            tree.withObjectProperty("entry").putIfAbsent("loan", JSON.nullNode());
            return Optional.of(JSON.treeToValue(tree, Versioned.class).entry());
        } catch (JacksonException | UnsupportedOperationException e) {
            return Optional.empty();
        }
    }
}
