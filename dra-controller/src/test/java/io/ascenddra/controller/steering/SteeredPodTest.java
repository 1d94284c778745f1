package io.ascenddra.controller.steering;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.allocation.match.RequestResolver;
import io.ascenddra.allocation.request.Alternative;
import io.ascenddra.allocation.request.PodDemand;
import io.ascenddra.controller.TestClaims;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SteeredPodTest {
    private static final String TYPE = "device.driver == 'npu.ascend-dra.io' && npu.type";
    private static final RequestResolver RESOLVER = TestClaims.resolver(Map.of(
            "gold", TestClaims.classSelecting("npu.model == '910B4' && " + TYPE + " == 'share'"),
            "anything", TestClaims.classSelecting("device.driver == 'npu.ascend-dra.io'")));

    private static PodDemand demand(String request, String status) {
        return TestClaims.demand(
                TestClaims.pod("p", "", "", status),
                TestClaims.claimOf("p", "requests: [{name: r, " + request + "}]"),
                RESOLVER);
    }

    @ParameterizedTest
    @CsvSource({
        "share, true, true",
        "gold, true, true",
        "card, true, false",
        "anything, true, false",
        "gpu, false, false",
        "missing, false, false"
    })
    void aRequestIsSteeredIfItsClassTakesSharesAndNoCards(String deviceClass, boolean ours, boolean steered) {
        PodDemand pod = demand("exactly: {deviceClassName: " + deviceClass + "}", "");

        assertThat(!pod.types().isEmpty()).isEqualTo(ours);
        assertThat(SteeredPod.of(pod).isPresent()).isEqualTo(steered);
    }

    @Test
    void aFallbackShareIsSteeredOnlyOnceTheFirstChoiceHasFailed() {
        String request =
                "firstAvailable: [{name: a, deviceClassName: card}, {name: b, deviceClassName: share, capacity: {requests: {memory: 8Gi}}}]";

        assertThat(SteeredPod.of(demand(request, ""))).isEmpty();
        assertThat(SteeredPod.of(demand(request, TestClaims.UNSCHEDULABLE))
                        .orElseThrow()
                        .demand()
                        .alternatives())
                .extracting(Alternative::capacity)
                .containsExactly(Map.of("memory", 8L << 30));
    }
}
