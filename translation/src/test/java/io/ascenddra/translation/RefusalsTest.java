package io.ascenddra.translation;

import static io.ascenddra.translation.Manifests.pod;
import static io.ascenddra.translation.Manifests.translate;
import static io.ascenddra.translation.Manifests.yaml;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ascenddra.api.Fixtures;
import io.ascenddra.api.RefusedException;
import io.ascenddra.translation.pod.Translation;
import io.ascenddra.translation.request.ClusterHardware;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.node.ObjectNode;

class RefusalsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ~vnpu-number: 1, ~vnpu-cores: 101       | | vnpu-cores is 101, but it is a percentage of one chip; give 0 to 100
            ~vnpu-number: 1, ~vnpu-cores: 0         | | policy fixed-share needs a share of the cores
            ~vnpu-number: 1, ~vnpu-cores: 0         | annotations: {~vnpu-mode: hard} | give 1 to 100
            ~vnpu-number: 1, ~vnpu-cores: 500m      | | vnpu-cores is 0.5; give a whole number
            ~vnpu-number: 1, ~vnpu-cores: -5        | | give a number of 0 or more
            ~vnpu-number: 1, ~vnpu-cores: 50%       | | vnpu-cores is '50%'
            ~vnpu-number: '1e999999999'             | | far more than any server has
            ~vnpu-number: 1, ~vnpu-memory.1Gi: 0    | | give 1 or more
            ~vnpu-number: 1, ~vnpu-memory.1Gi: 8G   | | ambiguous; give a plain number of GiB
            ~vnpu-number: 1, ~vnpu-memory.1Gi: 8192 | | is 8192Gi for each chip, and the largest that it could get, a 910B1, has 64Gi
            ~vnpu-number: 2, ~vnpu-cores: 50        | | means whole cards, but huawei.com/vnpu-cores asks for a part
            ~vnpu-number: 2, ~vnpu-memory.1Gi: 8    | | means whole cards, but huawei.com/vnpu-memory.1Gi asks for a part
            ~vnpu-cores: 50                         | | add huawei.com/vnpu-number: 1
            ~vnpu-number: 17                        | | asks for 17 chips, and no server has such a set
            ~vnpu-number: 1, ~Ascend910: 1          | | different kinds of NPU
            ~vnpu-numbr: 1                          | | the nearest is huawei.com/vnpu-number
            ~Ascend910: 1, ~Ascend910-memory: 8192  | | huawei.com/Ascend910 has no vNPU sizes
            ~npu: 1, ~npu-memory: 8192              | | remove it for whole chips
            ~vnpu-number: 1, ~vnpu-memory: 8        | | resource huawei.com/vnpu-memory is unknown
            ~ascend910: 1                           | | the nearest is huawei.com/Ascend910,
            hauwei.com/Ascend910: 1                 | | the nearest is huawei.com/Ascend910,
            ~vnpu-number: 1 | annotations: {~vnpu-mode: sfot}                  | vnpu-mode is 'sfot'; use one of soft, hard
            ~vnpu-number: 1, ~vnpu-memory.1Gi: 4 | annotations: {~vnpu-priority: '1'} | set huawei.com/vnpu-cores to the percent that it needs
            ~Ascend910B4: 1, ~Ascend910B4-memory: 4096 | annotations: {~vnpu-mode: hami-core, ~vnpu-priority: '1'} | best-effort has none
            ~vnpu-number: 2 | annotations: {~vnpu-soft-scheduler-policy: fair} | use one of fixed-share, elastic, best-effort
            ~vnpu-number: 1 | annotations: {~vnpu-mdoe: hard}                  | did you mean huawei.com/vnpu-mode?
            ~vnpu-number: 1 | annotations: {vnpu-mode: hard}                   | did you mean huawei.com/vnpu-mode?
            ~vnpu-number: 1 | labels: {~vnpu-mode: hard}                       | move it to the annotations
            ~npu-core: 4    | annotations: {vnpu-level: high}                  | move it to the labels
            ~npu-core: 4    | labels: {vnpu-levl: high}                        | did you mean vnpu-level?
            ~vnpu-number: 1 | annotations: {~vnpu-use-npu-type: 910B5}         | which is no model
            ~vnpu-number: 1 | annotations: {~vnpu-use-npu-dieID: 'a" + "b'}    | is no list of die ids
            ~vnpu-number: 2 | annotations: {~vnpu-use-npu-dieID: a}            | leaves 1 of the 2 chips
            ~Ascend910B4: 1 | annotations: {hami.io/use-Ascend910B44-uuid: a}  | is unknown; did you mean
            ~Ascend910B4: 1 | annotations: {~enpu-memory-limit: 9}             | oversells memory
            ~Ascend910B4: 1, ~Ascend910B4-memory: 32769 | | a 910B4, has 32Gi
            ~Ascend910B3: 2, ~Ascend910B3-memory: 65537, ~Ascend910B3-core: 50 | | a 910B3, has 64Gi
            ~Ascend910B4: 2, ~Ascend910B4-memory: 8192  | | a container can have only one vNPU
            ~Ascend910B4: 1, ~Ascend910B4-core: 50      | annotations: {~vnpu-mode: template} | remove one of them
            ~Ascend910C: 3                              | | give one of [1, 2, 4, 6, 8, 10, 12, 14, 16]
            ~Ascend910A: 6                              | | give one of [1, 2, 4, 8]
            ~Ascend310P-2c: 2                           | | only one vNPU
            ~npu-core: 3    | labels: {ring-controller.atlas: ascend-310P}     | a template [1, 2, 4], or a multiple of a chip's [8]
            ~npu-core: 40   |                                                  | ambiguous
            ~npu-core: 20, koordinator.sh/gpu-memory-ratio: 100 | | koordinator.sh/gpu-memory-ratio is Koordinator
            ~npu-core: 5, ~npu-cpu: 1, koordinator.sh/gpu-shared: 1 | | koordinator.sh/gpu-shared is Koordinator
            ~Ascend910B4: 1 | annotations: {hami.io/gpu-scheduler-policy: 'binpack,nuam'} | is 'nuam'
            ~Ascend910B4: 1, ~Ascend910B4-core: 20, ~Ascend910B4-memory: 1024 | annotations: {hami.io/gpu-scheduler-policy: mutex} | mutex asks for a chip that has no other user
            ~Ascend910B4: 1, ~Ascend910B4-memory: 8192 | annotations: {hami.io/gpu-scheduler-policy: 'spread,mutex'} | ask for whole chips
            ~Ascend910: 2   | annotations: {~Ascend910: 'Ascend910-0,Ascend910-7'} | annotation huawei.com/Ascend910 pins the pod to 'Ascend910-0,Ascend910-7', which is not honoured
            ~npu: 1         | annotations: {~npu: npu-3}                           | a selector on the attribute index
            ~npu-core: 4    | annotations: {~npu-core: 0-vir04}                    | annotation huawei.com/npu-core pins
            ~Ascend910: 40  | labels: {~scheduler.softShareDev.aicoreQuota: 40} | needs label huawei.com/scheduler.softShareDev.hbmQuota
            ~Ascend910: 1   | labels: {~scheduler.softShareDev.aicoreQuota: 40, ~scheduler.softShareDev.hbmQuota: 1024} | must be that too
            """)
    void aRefusalNamesTheFieldAndTheRemedy(String limits, String metadata, String message) {
        assertThatThrownBy(() -> translate(pod(limits, metadata)))
                .isInstanceOf(RefusedException.class)
                .hasMessageContaining(message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ~Ascend910B4: 1, ~Ascend910B4-core: 20, ~Ascend910B4-memory: 1024 | annotations: {~vnpu-mode: enpu, ~enpu-policy: best-effort} | Ascend910B4-core: 20 has no effect
            ~Ascend910B3: 2, ~Ascend910B3-core: 50, ~Ascend910B3-memory: 65536 | annotations: {~vnpu-mode: hami-core} | all of the 60Gi
            ~Ascend910B4: 1, ~Ascend910B4-memory: 8   |                                       | write 8Gi
            ~Ascend910: 1   | labels: {fault-scheduling: grace}                               | fault-scheduling is not honoured
            ~Ascend910B4: 1 | annotations: {hami.io/gpu-scheduler-policy: "binpack, numa"}   | numa is not honoured
            ~vnpu-number: 2 | annotations: {~vnpu-mode: soft}                                 | means whole cards
            ~vnpu-number: 1 | annotations: {~vnpu-hard-aicpu-level: high}                     | vnpu-hard-aicpu-level has no effect
            ~Ascend910B4: 1 | annotations: {hami.io/use-Ascend910B2-uuid: a}                  | use-Ascend910B2-uuid has no effect
            """)
    void aPartlySupportedRequestGetsAWarning(String limits, String metadata, String warning) {
        assertThat(translate(pod(limits, metadata)).warnings())
                .singleElement()
                .asString()
                .contains(warning);
    }

    @Test
    void otherVendorsKeysAndResourcesAreLeftAlone() {
        ObjectNode pod = pod(
                "~Ascend910: 1, ~ub_rdma: 1, nvidia.com/gpu: 1",
                "annotations: {nvidia.com/vgpu-mode: mig, volcano.sh/vgpu-mode: a}, labels: {cpu-level: a}");

        assertThat(translate(pod)
                        .pod()
                        .at("/spec/containers/0/resources/limits")
                        .propertyNames())
                .containsExactly("huawei.com/ub_rdma", "nvidia.com/gpu");
    }

    @Test
    void requestsAndLimitsMustAgree() {
        assertThatThrownBy(() -> translate(
                        yaml("spec: {containers: [{name: a, resources: {requests: {~npu: 1}, limits: {~npu: 2}}}]}")))
                .hasMessageStartingWith("container a: huawei.com/npu is 1 in requests but 2 in limits");
    }

    @Test
    void aPrivilegedContainerIsRefusedAShareButGetsCards() {
        assertThatThrownBy(() -> privileged("~vnpu-number: 1, ~vnpu-cores: 50"))
                .hasMessageContaining("remove privileged");
        assertThat(privileged("~Ascend910: 2").warnings()).isEmpty();
    }

    @Test
    void memoryAboveHamisLargestTemplateIsAWholeChipAsInHami() {
        Translation translation = translate(pod("~Ascend910C: 2, ~Ascend910C-memory: 40000", ""));

        assertThat(translation.requests()).singleElement().matches(request -> request.isForCards());
        assertThat(translation.warnings()).isEmpty();
    }

    @Test
    void aModelThatNoNodeHasGetsAWarning() {
        assertThat(privileged("~Ascend910B2: 1").warnings())
                .singleElement()
                .asString()
                .contains("no node can serve");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "hami.io/gpu-scheduler-policy: mutex",
                "~Ascend910: Ascend910-3, ~AscendReal: Ascend910-3",
                "~Ascend910B4: '[{\"UUID\": \"a\"}]'"
            })
    void aCardHonoursMutexAndTheRecordOfAnEarlierRunIsNoPin(String annotations) {
        assertThat(translate(pod("~Ascend910: 1", "annotations: {" + annotations + "}"))
                        .warnings())
                .isEmpty();
    }

    @Test
    void visibleDevicesMayChooseAmongTheContainersChipsButNotAmongTheHosts() {
        String pod =
                "spec: {containers: [{name: a, env: [{name: ASCEND_RT_VISIBLE_DEVICES, value: '%s'}], resources: {limits: {~Ascend910: 2}}}]}";

        assertThatThrownBy(() -> translate(yaml(pod.formatted("0, 7"))))
                .hasMessageContainingAll("container a: ASCEND_RT_VISIBLE_DEVICES is '0, 7'", "has 2", "not honoured");
        assertThat(translate(yaml(pod.formatted("0,1,2,3"))).warnings())
                .singleElement()
                .asString()
                .contains("the other ids have no effect");
        assertThat(List.of("1", "0,1", "$(X)", ""))
                .flatMap(value -> translate(yaml(pod.formatted(value))).warnings())
                .isEmpty();
    }

    @Test
    void aUseOfTheChipAnnotationThatComesTooEarlyGetsAWarning() {
        ObjectNode pod = yaml("""
spec:
  containers:
    - {name: shell, env: [%1$s], args: [$IDS], resources: {limits: {~Ascend910: 1}}}
    - {name: expanded, env: [%1$s], args: [$(IDS)], resources: {limits: {~Ascend910: 1}}}
    - {name: sidecar, env: [%1$s]}
""".formatted(
                        "{name: IDS, valueFrom: {fieldRef: {fieldPath: \"metadata.annotations['~AscendReal']\"}}}"));

        assertThat(translate(pod).warnings())
                .map(text -> text.replaceFirst("[,;].*", ""))
                .containsExactly(
                        "container expanded: $(IDS) is expanded before the chips are known",
                        "container sidecar: IDS may be empty");
    }

    private static Translation privileged(String limits) {
        ObjectNode pod = pod(limits, "");
        pod.withObject("/spec/containers/0/securityContext").put("privileged", true);
        return translate(pod, Fixtures.DEFAULTS, ClusterHardware.of(true, Stream.of(Fixtures.chips(8, "910B4"))));
    }

    @ParameterizedTest
    @CsvSource({"-memory: 16384, model A3 is not split", "-core: 50, turn on settings.models.A3.shares"})
    void aPartOfAModelThatTheSettingsKeepWholeIsRefused(String part, String message) {
        assertThatThrownBy(() -> translate(
                        pod("~Ascend910C: 1, ~Ascend910C" + part, null),
                        Fixtures.settings("models: {A3: {partitions: false, shares: false}}"),
                        ClusterHardware.UNKNOWN))
                .hasMessageContaining(message);
    }
}
