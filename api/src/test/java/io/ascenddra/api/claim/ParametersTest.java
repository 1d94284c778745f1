package io.ascenddra.api.claim;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ascenddra.api.Driver;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.device.Capacity;
import io.ascenddra.api.input.StrictReader;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ParametersTest {
    private static Parameters parse(String fields) {
        return Parameters.parse(
                StrictReader.parse(("{apiVersion: " + Driver.API_VERSION + ", " + fields + "}").getBytes(UTF_8)));
    }

    @Test
    void aPolicyMayBeInAnyLetterCase() {
        assertThat(parse("kind: ShareConfig, policy: Fixed-Share"))
                .isEqualTo(
                        new Parameters.ShareConfig(Driver.API_VERSION, "ShareConfig", Policy.FIXED_SHARE, false, null));
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '"', textBlock = """
            kind: ShareConfig, policy: fixed   => policy: 'fixed' is not a policy; use one of [fixed-share, elastic, best-effort]
            kind: ShareConfig, polcy: elastic  => polcy: unknown key; the nearest valid key is policy
            kind: CardConfig, shared: often    => shared: expected true or false
            kind: GpuConfig                    => kind must be CardConfig or ShareConfig
            policy: elastic                    => kind must be
            """)
    void invalidParametersAreRefusedWithARemedy(String fields, String message) {
        assertThatThrownBy(() -> parse(fields))
                .isInstanceOf(RefusedException.class)
                .hasMessageContaining(message);
    }

    @Test
    void anotherApiVersionIsRefused() {
        assertThatThrownBy(() -> Parameters.parse(Map.of("apiVersion", "v2", "kind", "CardConfig")))
                .hasMessageContaining(Driver.API_VERSION);
    }

    @Test
    void theDefaultPolicyFollowsTheCoresAndAContradictionIsRefused() {
        assertThat(Policy.resolve(null, 30)).isEqualTo(Policy.ELASTIC);
        assertThat(Policy.resolve(null, 0)).isEqualTo(Policy.BEST_EFFORT);
        assertThatThrownBy(() -> Policy.resolve(Policy.FIXED_SHARE, 0))
                .hasMessageContaining("add capacity.requests.cores");
        assertThatThrownBy(() -> Policy.resolve(Policy.BEST_EFFORT, 5))
                .hasMessageContaining("remove capacity.requests.cores");
    }

    @ParameterizedTest
    @CsvSource({
        "8Gi, 8Gi",
        "8G, 8Gi",
        "1500Mi, 2Gi",
        "0, 1Gi",
        "8Ei, 4194304Gi",
        "1e1000000002, 4194304Gi",
        "1e-999999999, 1Gi"
    })
    void aSharesMemoryRoundsUpToWholeGibibytes(String requested, String granted) {
        assertThat(ShareSize.of(Capacity.amounts(Map.of("memory", new Quantity(requested))))
                        .memory())
                .hasToString(granted);
    }
}
