package io.ascenddra.controller.webhook;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.ascenddra.allocation.match.RequestResolver;
import io.ascenddra.api.Fixtures;
import io.ascenddra.controller.TestClaims;
import io.ascenddra.controller.TestNode;
import io.ascenddra.translation.request.ClusterHardware;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PodValidatorTest {
    private static final RequestResolver RESOLVER =
            TestClaims.resolver(Map.of("any", TestClaims.classSelecting("npu.type != 'withheld'")));

    private static Throwable refusal(boolean dynamic, String fields, String containers) {
        Pod pod = TestClaims.YAML.unmarshal(
                "metadata: {}\nspec: {%s containers: [%s]}"
                        .formatted(
                                fields,
                                Stream.of(containers.split(";", -1))
                                        .map(limits -> "{name: main, resources: {limits: {%s}}}"
                                                .formatted(limits.replace("~", "deviceclass.resource.kubernetes.io/")))
                                        .collect(joining(", "))),
                Pod.class);
        ClaimSizeValidator sizes = new ClaimSizeValidator(
                RESOLVER, Fixtures.DEFAULTS.catalog(), ClusterHardware.UNKNOWN, TestNode.known(List.of()));
        return catchThrowable(() -> new PodValidator(null, RESOLVER, true, dynamic, () -> sizes).check(pod, "ml"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ~share: 1                    | needs a memory quota
            ~spare: 1                    | lent by memory
            ~ascend-spare: 1             | lent by memory
            ~any: 1                      | class any selects both
            ~partition: 2                | a vNPU and another NPU
            ~partition: 1, ~card: 1      | a vNPU and another NPU
            ~card: 99                    | no server has more
            ~card: 12; ~card: 12         | no server has more
            ~partition: 1; ~partition: 1 | null
            ~partition: 1, ~gpu: 99      | null
            ~card: 8, ~share: 0          | null
            """)
    void extendedResourcesThatCouldNeverRunAreRefused(String containers, String expected) {
        assertThat(String.valueOf(refusal(true, "", containers))).contains(expected);
    }

    @Test
    void aFixedShareHasItsOwnSize() {
        assertThat(refusal(false, "", "~share: 1")).isNull();
    }

    @Test
    void aUserNamespaceRulesOutOnlyVnpus() {
        assertThat(refusal(true, "hostUsers: false,", "~partition: 1")).hasMessageContaining("hostUsers: false");
        assertThat(refusal(true, "hostUsers: false,", "~card: 1")).isNull();
    }
}
