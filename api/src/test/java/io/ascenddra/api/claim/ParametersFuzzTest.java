package io.ascenddra.api.claim;

import static io.ascenddra.api.Fuzz.resultOrRefusal;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.Fuzz;
import io.ascenddra.api.input.StrictReader;
import java.util.List;
import java.util.stream.Stream;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import tools.jackson.databind.node.ObjectNode;

class ParametersFuzzTest {
    @Provide
    Arbitrary<ObjectNode> parameters() {
        return Fuzz.mutatedJson(Stream.of(
                        "kind: CardConfig, shared: true",
                        "kind: ShareConfig, policy: elastic",
                        "kind: ClassRules, min: {cores: 5, memory: 1Gi}, max: {devices: 2, memory: 8Gi}, policies: [elastic]")
                .map(ParametersFuzzTest::withFields)
                .toList());
    }

    @Property(seed = "1", tries = 2000)
    void parametersAndRulesAreRefusedOrRoundTrip(@ForAll("parameters") ObjectNode raw) {
        resultOrRefusal(() -> Parameters.parse(raw))
                .ifPresent(parsed -> assertThat(Parameters.parse(parsed)).isEqualTo(parsed));
        resultOrRefusal(() -> ClassRules.among(List.of(raw)))
                .flatMap(rules -> rules)
                .ifPresent(rules -> assertThat(ClassRules.among(List.of(rules))).hasValue(rules));
    }

    /** The API server stores opaque parameters of up to 10Ki, which can nest this deep. */
    @Example
    void deeplyNestedParametersAreRefused() {
        ObjectNode card = nested("kind: CardConfig", "shared");
        ObjectNode rules = nested("kind: ClassRules", "min");
        assertThat(ClassRules.is(card)).isFalse();
        assertThat(resultOrRefusal(() -> Parameters.parse(card))).isEmpty();
        assertThat(resultOrRefusal(() -> ClassRules.among(List.of(rules)))).isEmpty();
    }

    private static ObjectNode nested(String fields, String key) {
        ObjectNode parameters = withFields(fields);
        var innermost = parameters.putArray(key);
        for (int depth = 0; depth < 5000; depth++) {
            innermost = innermost.addArray();
        }
        return parameters;
    }

    private static ObjectNode withFields(String fields) {
        return (ObjectNode)
                StrictReader.parse(("{apiVersion: npu.ascend-dra.io/v1alpha1, " + fields + "}").getBytes(UTF_8));
    }
}
