package io.ascenddra.controller.webhook;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ascenddra.allocation.selector.SelectorEvaluator;
import io.ascenddra.api.Fixtures;
import io.ascenddra.api.node.Chip;
import io.ascenddra.translation.request.ClusterHardware;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceRequest;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClaimSizesTest {
    private static final SelectorEvaluator SELECTORS = new SelectorEvaluator();

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ascend-share | memory: 61Gi             | 1  |       | no share that fits the rest of the request has more than 60Gi
            ascend-share | memory: 29Gi             | 1  | 910B4 | more than 28Gi
            ascend-vnpu  | memory: 15Gi             | 1  | 910B4 | more than 14Gi
            ascend-vnpu  | cores: 60                | 1  |       | more than 53
            ascend-vnpu  | aiCpus: 7, memory: 20Gi  | 1  |       | more than 14Gi
            ascend-npu   | memory: 64Gi             | 1  |       | more than 60Gi
            ascend-npu   |                          | 17 |       | no server has more than 16
            ascend-npu   |                          | 9  | 910A  | no server has more than 8
            """)
    void whatNothingHasIsRefused(String type, String capacity, int count, String model, String complaint) {
        assertThatThrownBy(() -> check(exactly(ask(type, capacity, count, model))))
                .hasMessageStartingWith("request npu: ")
                .hasMessageContaining(complaint);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ascend-share | memory: 60Gi | 1  |
            ascend-vnpu  | memory: 14Gi | 1  | 910B4
            ascend-npu   |              | 16 |
            ascend-npu   | memory: 28Gi | 1  | 999X
            their-class  | memory: 1Ti  | 32 |
            """)
    void theLargestThatSomethingHasIsAdmitted(String type, String capacity, int count, String model) {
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
        List<Chip> chips = Stream.concat(Fixtures.chips(2, "999X").stream(), Fixtures.chips(2, "910B4").stream())
                .toList();
        return ClaimSizes.of(
                        Fixtures.DEFAULTS.catalog(),
                        SELECTORS,
                        ClusterHardware.of(true, Stream.of(chips)),
                        chips.stream())
                .check(Stream.of(requests)
                        .map(request ->
                                new KubernetesSerialization().unmarshal("name: npu\n" + request, DeviceRequest.class))
                        .toList());
    }
}
