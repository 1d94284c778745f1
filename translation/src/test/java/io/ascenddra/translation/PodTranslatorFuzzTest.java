package io.ascenddra.translation;

import static io.ascenddra.api.Fuzz.quickResultOrRefusal;
import static io.ascenddra.api.Fuzz.resultOrRefusal;
import static io.ascenddra.translation.Manifests.pod;
import static io.ascenddra.translation.Manifests.translate;
import static io.ascenddra.translation.Manifests.yaml;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ascenddra.api.Fixtures;
import io.ascenddra.api.Fuzz;
import io.ascenddra.translation.pod.PodTemplates;
import io.ascenddra.translation.pod.Translation;
import io.ascenddra.translation.pod.TranslationMetadata;
import io.ascenddra.translation.request.ClusterHardware;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** A mutating webhook runs before the API server validates a pod, and custom workloads may never be validated. */
class PodTranslatorFuzzTest {
    private static final int MANY = 100_000;
    private static final PodTranslator TRANSLATOR = new PodTranslator(
            Fixtures.DEFAULTS,
            ClusterHardware.of(true, Stream.of(Fixtures.chips(8, "910B4"))),
            TranslationMetadata.TEMPLATE_PREFIX,
            "volcano"::equals);

    private static final ObjectNode FULL_POD = yaml("""
            metadata:
              labels: {app: a}
              annotations: {~vnpu-mode: soft, ~vnpu-use-npu-type: 910B4, ~vnpu-use-npu-dieID: 'a,b'}
            spec:
              schedulerName: volcano
              runtimeClassName: ascend
              resourceClaims: [{name: npu-0, resourceClaimName: theirs}]
              initContainers:
                - {name: init, restartPolicy: Always, securityContext: {privileged: true}, resources: {limits: {~Ascend910: 2}}}
              containers:
                - name: main
                  env: [{name: ASCEND_VISIBLE_DEVICES}]
                  resources:
                    claims: [{name: npu-0}]
                    requests: {cpu: 1, ~vnpu-number: 1}
                    limits: {~vnpu-number: 1, ~vnpu-cores: 50, ~vnpu-memory.1Gi: 8}
            """);

    @Provide
    Arbitrary<ObjectNode> pods() {
        return Fuzz.mutatedJson(List.of(
                FULL_POD,
                TranslationMetadata.marked(translate(FULL_POD)),
                pod("~vnpu-number: 1, ~vnpu-cores: 25, ~vnpu-memory.1Gi: 4", "annotations: {~vnpu-mode: hard}"),
                pod("~Ascend910B: 2, ~Ascend910B-core: 50, ~Ascend910B-memory: 4096", "annotations: {~enpu-policy: 1}"),
                pod(
                        "~Ascend310: 1, ~Ascend310-memory: 0, ~Ascend310-core: 0",
                        "annotations: {hami.io/use-Ascend310-uuid: a}"),
                pod("~npu-core: 4", "labels: {ring-controller.atlas: ascend-310P, vnpu-level: high, vnpu-dvpp: 'yes'}"),
                pod(
                        "~npu: 50",
                        "labels: {~scheduler.softShareDev.aicoreQuota: 50, ~scheduler.softShareDev.hbmQuota: 2048}")));
    }

    @Property(seed = "1", tries = 1000)
    void aMutatedPodIsRefusedOrTranslatesAgainToTheSameClaims(@ForAll("pods") ObjectNode pod) {
        ObjectNode before = pod.deepCopy();
        resultOrRefusal(() -> admit(pod)).flatMap(result -> result).ifPresent(first -> {
            Translation second = admit(TranslationMetadata.marked(first)).orElseThrow();
            assertThat(second.claims()).isEqualTo(first.claims());
            assertThat(second.original()).isEqualTo(first.original());
        });
        assertThat(pod).isEqualTo(before);
    }

    @Property(seed = "1", tries = 500)
    void anUpdateOfAMutatedPodIsRefusedOrMarked(@ForAll("pods") ObjectNode old) {
        Translation fresh = translate(FULL_POD);
        resultOrRefusal(() -> TranslationMetadata.likeBefore(fresh, old))
                .ifPresent(pod -> assertThat(TranslationMetadata.recordOf(pod)).hasValue(fresh.original()));
    }

    @Example
    void aWrongJsonTypeIsRefusedWithItsField() {
        assertThatThrownBy(
                        () -> admit(yaml("spec: {containers: [{name: a, resources: {claims: x, limits: {~npu: 1}}}]}")))
                .hasMessageContaining("container a: resources.claims must be a list");
    }

    @Example
    void containersWithTheSameNameDoNotShareARequest() {
        assertThatThrownBy(
                        () -> admit(yaml("spec: {containers: [{name: a}, {name: a, resources: {limits: {~npu: 1}}}]}")))
                .hasMessageContaining("two containers are named 'a'");
    }

    @Example
    void manyContainersAreTranslatedQuickly() {
        assertThat(quickResultOrRefusal(() -> admit(withInitContainers(MANY, "cpu"))))
                .isPresent();
        assertThat(quickResultOrRefusal(() -> admit(withInitContainers(511, "huawei.com/Ascend310"))))
                .isPresent();
        assertThat(quickResultOrRefusal(() -> admit(withInitContainers(MANY, "huawei.com/Ascend310"))))
                .isEmpty();
    }

    @Example
    void manyAnnotationsAreCheckedQuickly() {
        ObjectNode pod = pod("~npu: 1", "");
        for (int i = 0; i < MANY; i++) {
            pod.withObject("/metadata/annotations").put("example.com/some-annotation-" + i, "x");
        }
        assertThat(quickResultOrRefusal(() -> admit(pod))).isPresent();
    }

    @Example
    void veryLongNamesAreCheckedQuickly() {
        String tail = "x".repeat(3_000_000);
        ObjectNode resource = pod("~npu: 1", "");
        resource.withObject("/spec/containers/0/resources/limits").put("huawei.com/npu" + tail, 1);
        ObjectNode key = pod("~npu: 1", "");
        key.withObject("/metadata/annotations").put("huawei.com/vnpu" + tail, "x");
        ObjectNode model = pod("~vnpu-number: 1", "");
        model.withObject("/metadata/annotations").put("huawei.com/vnpu-use-npu-type", tail);
        assertThat(Stream.of(resource, key, model))
                .allSatisfy(pod ->
                        assertThat(quickResultOrRefusal(() -> admit(pod))).isEmpty());
    }

    @Example
    void aLongKeyAboveManyValuesIsSearchedQuickly() {
        ObjectNode workload = yaml("template: {spec: {containers: []}}");
        ArrayNode values = workload.putArray("k".repeat(1_000_000));
        for (int i = 0; i < 10 * MANY; i++) {
            values.add(0);
        }
        assertThat(quickResultOrRefusal(() -> PodTemplates.in(workload)).orElseThrow())
                .containsOnlyKeys("/template");
    }

    private static ObjectNode withInitContainers(int count, String resource) {
        ObjectNode pod = pod("~npu: 1", "");
        ArrayNode containers = pod.withArray("/spec/initContainers");
        for (int i = 0; i < count; i++) {
            containers
                    .addObject()
                    .put("name", "c" + i)
                    .withObject("/resources/limits")
                    .put(resource, 1);
        }
        return pod;
    }

    /** The steps of the webhook and of convert. */
    private static Optional<Translation> admit(ObjectNode pod) {
        return PodTemplates.optsOut(pod)
                ? Optional.empty()
                : TRANSLATOR.translate(TranslationMetadata.undone(pod, Fixtures.DEFAULTS.legacy()));
    }
}
