package io.ascenddra.translation;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.Fixtures;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.translation.pod.Translation;
import io.ascenddra.translation.request.ClusterHardware;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;

/** The digest of a translated claim's JSON names its ResourceClaimTemplate, so that JSON must never change. */
class ClaimDigestTest {
    private static final Settings FIXED_CHIPS =
            Fixtures.settings("fixedChips: [{chips: [0], templates: [vir10_3c_16g]}, {chips: [1], shares: 10}]");

    @ParameterizedTest
    @CsvFileSource(resources = "/claim-digests.csv", delimiter = ';')
    void aRequestKeepsItsTemplateName(String digest, String cluster, String limits, String metadata) {
        Settings settings = cluster.equals("fixed") ? FIXED_CHIPS : Fixtures.DEFAULTS;
        Translation translation = Manifests.translate(Manifests.pod(limits, metadata), settings, hardware(cluster));
        assertThat(translation.claims()).containsOnlyKeys("ascend-dra-" + digest);
    }

    private static ClusterHardware hardware(String cluster) {
        return switch (cluster) {
            case "unknown" -> ClusterHardware.UNKNOWN;
            case "910B4" -> ClusterHardware.of(true, Stream.of(Fixtures.chips(8, "910B4")));
            case "fixed" -> ClusterHardware.of(false, Stream.of(Fixtures.chips(8, "910B4")));
            case "duo" -> ClusterHardware.of(true, Stream.of(Fixtures.chips(8, "310P3", 2)));
            case "mixed" -> ClusterHardware.of(true, Stream.of(Fixtures.chips(16, "A3", 2), Fixtures.chips(8, "910A")));
            default -> throw new IllegalArgumentException(cluster);
        };
    }
}
