package io.ascenddra.api.claim;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PackingTest {
    @ParameterizedTest
    @CsvSource({
        "Spread, true",
        "'numa, spread', true",
        "'spread,binpack', true",
        "'binpack,spread', false",
        "mutex, false"
    })
    void theFirstPackingInAListOfPoliciesDecides(String policies, boolean spreads) {
        assertThat(Packing.of(Map.of("hami.io/gpu-scheduler-policy", policies))).isEqualTo(new Packing(false, spreads));
    }
}
