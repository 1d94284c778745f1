package io.ascenddra.controller.webhook;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ascenddra.allocation.request.Demand;
import io.ascenddra.controller.TestClaims;
import io.ascenddra.controller.TestNode;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ClaimLimitsValidatorTest {
    private static void check(String... asks) {
        String requests = Stream.of(asks)
                .map(ask -> "{name: r, exactly: {" + ask + "}}")
                .collect(joining(", ", "requests: [", "]"));
        new ClaimLimitsValidator(TestClaims.RESOLVER, () -> TestNode.known(List.of(TestNode.of(2, "910B4"))))
                .check(Demand.of(TestClaims.claimOf("c", requests)));
    }

    private static String[] withLongSelectors(String deviceClass) {
        return IntStream.range(0, 8)
                .mapToObj(i -> TestClaims.ask(deviceClass, 1, "", "npu.uuid != '%09000d'".formatted(i)))
                .toArray(String[]::new);
    }

    @Test
    void aClaimForNpusIsRefusedPastEachLimit() {
        assertThatThrownBy(() -> check(withLongSelectors("card"))).hasMessageContaining("64Ki of distinct text");
        assertThatThrownBy(() -> check(TestClaims.ask("share", 1, "", "npu.model.matches('(?i)[a-ᲀ]')")))
                .hasMessageStartingWith("request r: a selector is too costly");
        assertThatThrownBy(() -> check(TestClaims.ask("share", 1, "cores: -300", "true")))
                .hasMessageContaining("cores is negative");
    }

    @Test
    void theLimitsDoNotApplyToAnotherDriversClaim() {
        assertThatCode(() -> {
                    check(withLongSelectors("gpu"));
                    check(TestClaims.ask("gpu", 1, "cores: -300", "npu.model.matches('(?i)[a-ᲀ]')"));
                })
                .doesNotThrowAnyException();
    }
}
