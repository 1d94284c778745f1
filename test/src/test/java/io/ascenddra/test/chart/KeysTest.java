package io.ascenddra.test.chart;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.input.Shape;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.api.settings.SettingsFile;
import io.ascenddra.test.cluster.Cluster;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Checks the chart's schema, and the files that are generated from it, against the settings' records. */
class KeysTest {
    private final JsonNode keys = read("keys.yaml");
    private final JsonNode schema = read("values.schema.json");

    @Test
    void theKeyListHasExactlyTheProgramsSettings() {
        assertThat(listedPaths(keys.get("settings"), ""))
                .containsExactlyInAnyOrderElementsOf(new Shape(Settings.class).paths());
    }

    @Test
    void theSchemaDescribesExactlyTheListedKeys() {
        assertThat(describedPaths(schema, "")).containsExactlyInAnyOrderElementsOf(listedPaths(keys, ""));
    }

    @Test
    void theChartsDefaultsEqualTheProgramsDefaults() {
        String settings = read("values.yaml").get("settings").toString();

        assertThat(SettingsFile.parse(settings.getBytes(UTF_8))).isEqualTo(SettingsFile.parse("{}".getBytes(UTF_8)));
    }

    private static JsonNode read(String name) {
        try {
            String yaml =
                    Files.readString(Cluster.CHECKOUT.resolve("deploy/chart").resolve(name));
            return JsonMapper.shared().valueToTree(new KubernetesSerialization().unmarshal(yaml, Map.class));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static List<String> listedPaths(JsonNode known, String path) {
        if (known.isArray()) {
            return listedPaths(known.get(0), path + "[]");
        }
        List<String> paths = new ArrayList<>();
        known.forEachEntry((key, below) -> {
            if (!key.equals("*")) {
                paths.add(child(path, key));
            }
            paths.addAll(listedPaths(below, child(path, key)));
        });
        return paths;
    }

    private List<String> describedPaths(JsonNode described, String path) {
        if (described.has("$ref")) {
            return describedPaths(schema.at(described.get("$ref").asString().substring(1)), path);
        }
        if (described.has("items")) {
            return describedPaths(described.get("items"), path + "[]");
        }
        if (described.has("additionalProperties")) {
            return describedPaths(described.get("additionalProperties"), child(path, "*"));
        }
        List<String> paths = new ArrayList<>();
        described.path("properties").forEachEntry((key, below) -> {
            paths.add(child(path, key));
            paths.addAll(describedPaths(below, child(path, key)));
        });
        return paths;
    }

    private static String child(String path, String key) {
        return path.isEmpty() ? key : path + "." + key;
    }
}
