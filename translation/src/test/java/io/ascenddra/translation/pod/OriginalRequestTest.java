package io.ascenddra.translation.pod;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ascenddra.api.claim.PodTotals;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OriginalRequestTest {
    @Test
    void version1RoundTrips() throws IOException {
        assertThat(OriginalRequest.parse(sample()).text()).isEqualTo(sample());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            containers: [{name: a}, {name: b}, {name: c}, {name: d}]                               | 7
            initContainers: [{name: c}], containers: [{name: a}, {name: b}]                        | 4
            initContainers: [{name: b}], containers: [{name: a}, {name: c}]                        | 5
            initContainers: [{name: b, restartPolicy: Always}, {name: c}], containers: [{name: a}] | 6
            """)
    void totalsAreWhatKubernetesWouldCharge(String containers, long chips) throws IOException {
        PodSpec pod = new KubernetesSerialization().unmarshal("---\n{" + containers + "}", PodSpec.class);

        Map<String, Map<String, Long>> byContainer =
                OriginalRequest.parse(sample()).containers();

        assertThat(PodTotals.peak(pod, container -> byContainer.getOrDefault(container.getName(), Map.of())))
                .isEqualTo(Map.of("huawei.com/Ascend910B4", chips, "huawei.com/Ascend910B4-memory", 8192L));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "null",
                "yes",
                "{\"version\":2,\"containers\":{}}",
                "{\"version\":1}",
                "{\"version\":1,\"containers\":{\"a\":{\"b\":-1}}}"
            })
    void aMalformedAnnotationIsRefused(String text) {
        assertThatThrownBy(() -> OriginalRequest.parse(text)).hasMessageContaining("remove it");
    }

    private String sample() throws IOException {
        try (InputStream in = getClass().getResourceAsStream("/translated-v1.json")) {
            return new String(in.readAllBytes(), UTF_8).strip();
        }
    }
}
