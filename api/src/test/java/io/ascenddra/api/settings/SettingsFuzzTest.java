package io.ascenddra.api.settings;

import static io.ascenddra.api.Fixtures.settings;
import static io.ascenddra.api.Fuzz.quickResultOrRefusal;
import static io.ascenddra.api.Fuzz.resultOrRefusal;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ascenddra.api.Fuzz;
import io.ascenddra.api.input.StrictReader;
import java.time.LocalDate;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import tools.jackson.databind.node.ObjectNode;

class SettingsFuzzTest {
    private static final String SAMPLE = """
            steering: false
            extraMounts: [{hostPath: /a, containerPath: "/b", writable: true}]
            shares: {processReserve: 64Mi, maxProcesses: 4}
            health: {hangSeconds: 5, ignoredCodes: ["81078603"]}
            fixedChips:
              - {nodes: [a], chips: [0], templates: [vir01]}
              - {chips: [1], shares: 4}
            prices:
              - {deviceClass: a, policy: elastic, model: A3, from: 2026-01-01, until: 2026-02-01, perChipHour: 1.5}
            models:
              A3:
                aiCores: [20]
                partitions: true
                templates:
                  - {name: t_1, aiCores: 5, aiCpus: 1, aiCpuLevel: low, memoryPercent: 25,
                     media: {vpc: 2, venc: 0, vdec: 0, jpegd: 6, jpege: 1}}
            legacy: {names: {example.com/big: {models: [910B3], rounding: {vir10_3c_32g: 30000}}}}
            """;

    @Provide
    Arbitrary<String> texts() {
        return Fuzz.mutatedText(SAMPLE);
    }

    @Provide
    Arbitrary<ObjectNode> trees() {
        return Fuzz.mutatedJson(List.of((ObjectNode) StrictReader.parse(SAMPLE.getBytes(UTF_8))));
    }

    @Property(seed = "1", tries = 400)
    void mutatedYamlIsRefusedOrParsed(@ForAll("texts") String text) {
        resultOrRefusal(() -> StrictReader.parse(text.getBytes(UTF_8)))
                .ifPresent(tree -> assertThat(tree.isMissingNode()).isFalse());
    }

    @Property(seed = "1", tries = 100)
    void mutatedSettingsAreRefusedOrRoundTrip(@ForAll("trees") ObjectNode tree) {
        resultOrRefusal(() -> settings(tree.toString()))
                .ifPresent(parsed -> assertThat(StrictReader.read(StrictReader.tree(parsed), Settings.class))
                        .isEqualTo(parsed));
    }

    @Example
    void anAliasIsRefusedRatherThanReadAsItsName() {
        assertThatThrownBy(
                        () -> settings(
                                "fixedChips: [{nodes: [&n node-1], chips: [0], shares: 2}, {nodes: [*n], chips: [1], shares: 4}]"))
                .hasMessageContaining("alias *n at line 1");
    }

    @Example
    void aNumberThatIsNotFiniteIsRefusedByItsKey() {
        assertThatThrownBy(() -> settings(SAMPLE.replace("memoryPercent: 25", "memoryPercent: NaN")))
                .hasMessageContaining("memoryPercent is NaN");
    }

    @Example
    void veryLongNamesAreRefused() {
        assertThat(quickResultOrRefusal(() -> settings(SAMPLE.replace("t_1", "a_".repeat(20_000) + "a"))))
                .isEmpty();
        assertThat(quickResultOrRefusal(() -> settings("legacy: {names: {? " + "a.".repeat(20_000) + "a/b : {}}}")))
                .isEmpty();
        assertThat(quickResultOrRefusal(() -> settings("fixedChips: [{templates: [" + "a".repeat(500_000) + "]}]")))
                .isEmpty();
    }

    @Example
    void theLongestListsThatFitAFileAreReadQuickly() {
        String prices = list(
                "prices",
                12_000,
                day -> "{deviceClass: a, from: %s, until: %<s, perChipHour: 1}".formatted(LocalDate.ofEpochDay(day)));
        assertThat(quickResultOrRefusal(() -> settings(prices).prices().size())).hasValue(12_000);
        String fixed = list("fixedChips", 25_000, node -> "{nodes: [n%d], templates: [vir01]}".formatted(node));
        assertThat(quickResultOrRefusal(() -> settings(fixed).fixedChips().size()))
                .hasValue(25_000);
    }

    @Example
    void aModelWithThousandsOfVariantsIsRefused() {
        assertThatThrownBy(() -> settings("models: {A3: {" + list("aiCores", 5000, i -> "20") + "}}"))
                .hasMessageContaining("may each have 64 entries");
    }

    private static String list(String key, int size, IntFunction<String> item) {
        return IntStream.range(0, size).mapToObj(item).collect(joining(",\n ", key + ": [", "]"));
    }
}
