package io.ascenddra.controller.webhook;

import static io.ascenddra.controller.TestClaims.deviceClass;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ascenddra.allocation.match.RequestResolver;
import io.ascenddra.allocation.request.Demand;
import io.ascenddra.api.Fixtures;
import io.ascenddra.controller.TestClaims;
import io.ascenddra.controller.TestNode;
import io.ascenddra.translation.request.ClusterHardware;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClaimSizeValidatorTest {
    private static final RequestResolver RESOLVER = TestClaims.resolver(Map.of(
            "ascend-npu",
            deviceClass("card"),
            "ascend-vnpu",
            deviceClass("partition"),
            "ascend-share",
            deviceClass("share")));

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ascend-share | memory: 141Gi            | 1  |       | no share that fits the rest of the request has more than 140Gi
            ascend-share | memory: 29Gi             | 1  | 910B4 | more than 28Gi
            ascend-vnpu  | memory: 15Gi             | 1  | 910B4 | more than 14Gi
            ascend-vnpu  | cores: 60                | 1  |       | more than 53
            ascend-vnpu  | aiCpus: 7, memory: 20Gi  | 1  |       | more than 14Gi
            ascend-npu   | memory: 144Gi            | 1  |       | more than 140Gi
            ascend-npu   |                          | 17 |       | no server has more than 16
            ascend-npu   |                          | 9  | 910A  | no server has more than 8
            """)
    void aSizeThatNoHardwareHasIsRefused(String type, String capacity, int count, String model, String complaint) {
        assertThatThrownBy(() -> check(exactly(ask(type, capacity, count, model))))
                .hasMessageStartingWith("request npu: ")
                .hasMessageContaining(complaint);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ascend-share | memory: 140Gi | 1  |
            ascend-vnpu  | memory: 14Gi | 1  | 910B4
            ascend-npu   |              | 16 |
            ascend-npu   | memory: 28Gi | 1  | 999X
            their-class  | memory: 1Ti  | 32 |
            """)
    void theLargestSizeThatSomeHardwareHasIsAdmitted(String type, String capacity, int count, String model) {
        assertThat(check(exactly(ask(type, capacity, count, model)))).isEmpty();
    }

    @Test
    void severalVnpusInOneRequestAreWarnedOf() {
        assertThat(check(exactly(ask("ascend-vnpu", "", 28, null))))
                .singleElement()
                .asString()
                .contains("only one vNPU");
    }

    @Test
    void cardsAreAddedUp() {
        assertThatThrownBy(
                        () -> check(exactly(ask("ascend-npu", "", 9, null)), exactly(ask("ascend-npu", "", 8, null))))
                .hasMessageContaining("add up to 17 cards");
    }

    @Test
    void anImpossibleAlternativeOrAnUnknownModelIsOnlyWarnedOf() {
        assertThat(check("firstAvailable: [{name: a, %s}, {name: b, %s}]"
                        .formatted(ask("ascend-npu", "", 17, null), ask("ascend-npu", "", 1, "910b4"))))
                .map(warning -> warning.substring(0, 24))
                .containsExactlyInAnyOrder("request npu/a: count is ", "request npu/b: its selec");
    }

    private static String exactly(String ask) {
        return "exactly: {" + ask + "}";
    }

    private static String ask(String type, String capacity, int count, String model) {
        String selector = model == null
                ? ""
                : "{cel: {expression: \"device.attributes['npu.ascend-dra.io'].model == '%s'\"}}".formatted(model);
        return "deviceClassName: %s, count: %d, capacity: {requests: {%s}}, selectors: [%s]"
                .formatted(type, count, requireNonNullElse(capacity, ""), selector);
    }

    private static List<String> check(String... requests) {
        List<TestNode> nodes = List.of(TestNode.of(2, "999X"), TestNode.of(2, "910B4"));
        ClusterHardware hardware = ClusterHardware.of(
                true, nodes.stream().map(node -> node.build().held().chips()));
        String all = Stream.of(requests)
                .map(request -> "{name: npu, " + request + "}")
                .collect(joining(", ", "requests: [", "]"));
        return new ClaimSizeValidator(RESOLVER, Fixtures.DEFAULTS.catalog(), hardware, TestNode.known(nodes))
                .check(Demand.of(TestClaims.claimOf("c", all)));
    }
}
