package io.ascenddra.api.node;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.claim.Policy;
import io.ascenddra.api.input.StrictReader;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class NpuNodeTest {
    private static final KubernetesSerialization YAML = new KubernetesSerialization();

    private static String sample() throws IOException {
        return Files.readString(Path.of("src/test/resources/npunode-v1alpha1.yaml"));
    }

    @Test
    void aStoredV1alpha1ObjectRoundTrips() throws IOException {
        NpuNode node = YAML.unmarshal(sample(), NpuNode.class);
        assertThat(node.getStatus().prepared().get(1).policy()).isEqualTo(Policy.ELASTIC);
        assertThat(StrictReader.parse(YAML.asJson(node).getBytes(UTF_8)))
                .isEqualTo(StrictReader.parse(sample().getBytes(UTF_8)));
    }

    @Test
    void fieldsOfANewerPluginAreSkipped() throws IOException {
        NpuNode newer = YAML.unmarshal(sample().replace("{index:", "{watts: 90, index:"), NpuNode.class);
        assertThat(newer.getStatus())
                .isEqualTo(YAML.unmarshal(sample(), NpuNode.class).getStatus());
    }
}
