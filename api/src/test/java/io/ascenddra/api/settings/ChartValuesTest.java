package io.ascenddra.api.settings;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

/** Fails if a file that is generated from the chart's schema is stale. With {@code -Dregenerate}, rewrites it first. */
class ChartValuesTest {
    private static final Path CHECKOUT = Path.of(System.getProperty("checkout"));
    private static final String SCHEMA = "deploy/chart/values.schema.json";
    private static final String COMMAND = "mvn -pl api test -Dtest=ChartValuesTest -Dregenerate";

    private final ValuesSchema schema = new ValuesSchema(JsonMapper.shared().readTree(CHECKOUT.resolve(SCHEMA)));

    @Test
    void theChartsValuesAreUpToDate() throws IOException {
        assertUpToDate("deploy/chart/values.yaml", schema.defaults(""));
    }

    @Test
    void theProgramsDefaultsAreUpToDate() throws IOException {
        assertUpToDate(
                "api/src/main/resources/io/ascenddra/api/settings/defaults.yaml",
                schema.defaults("/properties/settings"));
    }

    @Test
    void theChartsKeyListIsUpToDate() throws IOException {
        assertUpToDate("deploy/chart/keys.yaml", """
                # Every valid key, for templates/_keys.tpl, because a template cannot read the schema.
                # A list shows one item, and "*" stands for a name that the user chooses.
                """ + schema.keys());
    }

    @Test
    void theChartsReadmeIsUpToDate() throws IOException {
        assertUpToDate("deploy/chart/README.md", """
                # The ascend-dra chart

                Installs the kubelet plugin, the controller, their admission rules and the DeviceClasses of ascend-dra, a DRA driver
                for Huawei Ascend NPUs. A cluster can have one release, of any name and in any namespace that allows privileged pods.
                These are all of its values. One that is misspelt or misplaced stops the install.
                """ + schema.tables());
    }

    private static void assertUpToDate(String file, String content) throws IOException {
        String origin = "Generated from %s by: %s".formatted(SCHEMA, COMMAND);
        String expected = (file.endsWith(".md") ? "<!-- " + origin + " -->" : "# " + origin) + "\n" + content;
        if (Boolean.getBoolean("regenerate")) {
            Files.writeString(CHECKOUT.resolve(file), expected);
        }
        assertThat(Files.readString(CHECKOUT.resolve(file)))
                .as("%s is stale; make changes in %s, then run: %s", file, SCHEMA, COMMAND)
                .isEqualTo(expected);
    }
}
