package io.ascenddra.plugin.cdi;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.plugin.TestClaim;
import io.ascenddra.plugin.TestNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class MetadataFilesTest {
    private static final String FOLDER = "/var/run/kubernetes.io/dra-device-attributes/";

    @TempDir
    Path folder;

    private static List<JsonNode> documents(TestNode node, String claim, String path) throws IOException {
        return Files.readAllLines(Path.of(node.mounts(claim).get(FOLDER + path + "/npu.ascend-dra.io-metadata.json")))
                .stream()
                .map(JsonMapper.shared()::readTree)
                .toList();
    }

    @Test
    void eachRequestHasAFileInBothVersionsUntilItsClaimIsUnprepared() throws IOException {
        try (TestNode node = new TestNode(folder, "2x910B4")) {
            node.prepare(TestClaim.share("a", 1, "cores: 30, memory: 8Gi").and("other", "vnpu-0-vir05-1c-8g-0"));

            List<JsonNode> share = documents(node, "a", "resourceclaims/a/npu");
            assertThat(share)
                    .map(document -> document.path("apiVersion").asString())
                    .containsExactly("metadata.resource.k8s.io/v1beta1", "metadata.resource.k8s.io/v1alpha1");
            assertThat(share.get(0).at("/requests/0/devices"))
                    .singleElement()
                    .asString()
                    .contains(
                            "\"index\":{\"int\":1}",
                            "\"cores\":{\"int\":30}",
                            "\"memory\":{\"string\":\"8Gi\"}",
                            "\"name\":\"share-1\"");
            assertThat(documents(node, "a", "resourceclaims/a/other")
                            .get(0)
                            .at("/requests/0/devices/0/attributes/template/string")
                            .asString())
                    .isEqualTo("vir05_1c_8g");
            node.unprepare("a");
            node.assertNothingIsLeft();
        }
    }

    @ParameterizedTest
    @CsvSource({"gpu-0, resourceclaimtemplates/gpu-0/npu", "../../etc, resourceclaims/a/npu"})
    void aClaimFromATemplateGoesByThePodsNameForIt(String annotation, String path) throws IOException {
        try (TestNode node = new TestNode(folder, "1x910B4")) {
            node.with(TestClaim.of("a", "card-0"))
                    .claim("ml", "a")
                    .orElseThrow()
                    .getMetadata()
                    .setAnnotations(Map.of("resource.kubernetes.io/pod-claim-name", annotation));

            node.prepareAll("a");

            assertThat(documents(node, "a", path).get(0).at("/metadata/name").asString())
                    .isEqualTo("a");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"/var/run", "/run", "/var"})
    void aVolumeInItsPlaceIsLeftAlone(String volume) throws IOException {
        try (TestNode node = new TestNode(folder, "1x910B4")) {
            node.withPod(
                    "resourceClaims: [{name: a, resourceClaimName: a}], containers: [{name: main, resources: {claims: [{name: a}]}, volumeMounts: [{mountPath: %s}]}]"
                            .formatted(volume));

            node.prepare(TestClaim.of("a", "card-0"));

            assertThat(node.mounts("a").keySet()).noneMatch(path -> path.startsWith(FOLDER));
        }
    }
}
