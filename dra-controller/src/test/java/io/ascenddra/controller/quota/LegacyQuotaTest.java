package io.ascenddra.controller.quota;

import static io.ascenddra.controller.TestClaims.YAML;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.ResourceQuota;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LegacyQuotaTest {
    private static final String TRANSLATED = """
            metadata:
              name: translated
              annotations:
                npu.ascend-dra.io/translated: '{"version":1,"containers":{"a":{"huawei.com/Ascend910B4":2,"huawei.com/Ascend910B4-memory":8192}}}'
            spec: {priorityClassName: high, containers: [{name: a}]}
            """;
    private static final String UNTRANSLATED = """
            metadata: {name: untranslated}
            spec:
              activeDeadlineSeconds: 60
              initContainers: [{name: i, resources: {limits: {huawei.com/Ascend910B4: 4}}}]
              containers: [{name: a, resources: {limits: {huawei.com/Ascend910B4: 1}}}]
            """;
    private static final String FINISHED =
            TRANSLATED.replace("name: translated", "name: done") + "status: {phase: Succeeded}";

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '"', textBlock = """
            requests.huawei.com/Ascend910B4        => ""                       => 6
            requests.huawei.com/Ascend910B4-memory => ""                       => 8192
            limits.huawei.com/Ascend910B4-memory   => ""                       => 16384
            requests.huawei.com/Ascend310P         => ""                       => 0
            requests.huawei.com/Ascend910B4        => scopes: [Terminating]    => 4
            requests.huawei.com/Ascend910B4        => scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [high]}]} => 2
            requests.huawei.com/Ascend910B4        => scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: NotIn, values: [high]}]} => 4
            """)
    void aLegacyKeyCountsLivePodsAsItDidBeforeTranslation(String key, String scope, long use) {
        ResourceQuota quota = YAML.unmarshal(
                "metadata: {name: q}\nspec: {hard: {%s: 9, requests.cpu: 1}, %s}".formatted(key, scope),
                ResourceQuota.class);
        Stream<Charge> pods = Stream.of(TRANSLATED, UNTRANSLATED, FINISHED)
                .map(pod -> Charge.ofLegacyResources(YAML.unmarshal(pod, Pod.class), name -> false));

        assertThat(QuotaLimit.of(quota, name -> name.startsWith("huawei.com/")))
                .singleElement()
                .extracting(limit -> limit.use(pods))
                .isEqualTo(use);
    }
}
