package io.ascenddra.translation;

import static io.ascenddra.translation.Manifests.pod;
import static io.ascenddra.translation.Manifests.requests;
import static io.ascenddra.translation.Manifests.translate;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.Fixtures;
import io.ascenddra.translation.pod.Translation;
import io.ascenddra.translation.request.ClusterHardware;
import io.ascenddra.translation.vendor.VolcanoQueue;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

/** The forms of claims that Volcano allocates correctly, and that Kueue counts. */
class QueuedClaimsTest {
    private static final String KUEUE = "labels: {kueue.x-k8s.io/queue-name: team}";

    @Test
    void eachOfMoreThanTwoSharesIsARequestOfItsOwnInOneLinkGroup() {
        Translation four =
                translate(pod("~Ascend910B4: 4, ~Ascend910B4-memory: 4096", "annotations: {~vnpu-mode: hami-core}"));

        assertThat(requests(four)).hasSize(4).allMatch(request -> request.startsWith("share 4Gi"));
        assertThat(constraints(four))
                .isEqualTo("[{matchAttribute:npu.ascend-dra.io/linkGroup,requests:[npu-0,npu-1,npu-2,npu-3]},"
                        + "{distinctAttribute:npu.ascend-dra.io/index}]");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            910A  | 0  | 1 | ~Ascend910A: 4 | 1 | [{matchAttribute:npu.ascend-dra.io/linkGroup,requests:[npu]}]
            A3    | 16 | 2 | ~Ascend910: 4  | 2 | [{matchAttribute:npu.ascend-dra.io/card,requests:[npu-0]},{matchAttribute:npu.ascend-dra.io/card,requests:[npu-1]}]
            310P3 | 8  | 2 | ~Ascend310P: 2 | 1 | ''
            """)
    void forKueueAConstraintReplacesTheAlternatives(
            String model, int chips, int perCard, String limits, int count, String constraints) {
        ClusterHardware hardware = chips == 0
                ? ClusterHardware.UNKNOWN
                : ClusterHardware.of(true, Stream.of(Fixtures.chips(chips, model, perCard)));

        Translation queued = translate(pod(limits, KUEUE), Fixtures.DEFAULTS, hardware);

        assertThat(translate(pod(limits, ""), Fixtures.DEFAULTS, hardware)
                        .claims()
                        .toString())
                .contains("firstAvailable");
        assertThat(requests(queued)).hasSize(count).noneMatch(request -> request.contains(" or "));
        assertThat(constraints(queued)).isEqualTo(constraints);
    }

    @Test
    void forKueueOnlyTheFirstOfSeveralSizesIsKeptWithAWarning() {
        Translation queued = translate(pod("~Ascend910B: 1, ~Ascend910B-memory: 32768", KUEUE));

        assertThat(queued.claims().toString()).doesNotContain("firstAvailable");
        assertThat(queued.warnings()).anyMatch(warning -> warning.contains("Kueue cannot count alternatives"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            cpu: 8, ~Ascend910: 2             | {cpu:8,deviceclass/ascend-npu:2}                                |
            ~Ascend910: 0                     | {deviceclass/ascend-npu:0}                                      |
            ~Ascend910: 2, ~Ascend310: 1k     | {deviceclass/ascend-npu:1002}                                   | covers every model
            ~npu-core: 40                     | {huawei.com/npu-core:40}                                        | has no equivalent
            ~Ascend310P-2c: 3                 | {deviceclass/ascend-vnpu:3,cores.deviceclass/ascend-vnpu:1P,memory.deviceclass/ascend-vnpu:1P,seats.deviceclass/ascend-vnpu:1P} |
            ~vnpu-cores: 200, ~vnpu-memory.1Gi: 64 | {cores.deviceclass/ascend-share:200,memory.deviceclass/ascend-share:64Gi,seats.deviceclass/ascend-share:1P,processes.deviceclass/ascend-share:1P} | limits only shares
            """)
    void aQueuesLegacyLimitsBecomeLimitsOnClasses(String capability, String rewritten, String warning) {
        ObjectNode queue =
                Manifests.yaml("{apiVersion: scheduling.volcano.sh/v1beta1, kind: Queue, spec: {capability: {%s}}}"
                        .formatted(capability));
        List<String> warnings = new ArrayList<>();

        new VolcanoQueue(Fixtures.DEFAULTS.legacy(), warnings::add).rewrite(queue);

        assertThat(queue.at("/spec/capability").toString().replace("\"", "")).isEqualTo(rewritten);
        assertThat(warnings).hasSize(warning == null ? 0 : 1).allMatch(text -> text.contains(warning));
    }

    private static String constraints(Translation translation) {
        return translation
                .claims()
                .values()
                .iterator()
                .next()
                .at("/devices/constraints")
                .toString()
                .replace("\"", "");
    }
}
