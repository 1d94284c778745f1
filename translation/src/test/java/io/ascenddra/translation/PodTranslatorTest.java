package io.ascenddra.translation;

import static io.ascenddra.translation.Manifests.pod;
import static io.ascenddra.translation.Manifests.requests;
import static io.ascenddra.translation.Manifests.translate;
import static io.ascenddra.translation.Manifests.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.Fixtures;
import io.ascenddra.translation.pod.OriginalRequest;
import io.ascenddra.translation.pod.PodTemplates;
import io.ascenddra.translation.pod.Translation;
import io.ascenddra.translation.pod.TranslationMetadata;
import io.ascenddra.translation.request.ClusterHardware;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class PodTranslatorTest {
    @Test
    void eachContainerGetsAClaimAndInitContainersReuseOne() {
        Translation translation = translate(yaml("""
                spec:
                  resourceClaims: [{name: npu-0, resourceClaimName: theirs}]
                  initContainers:
                    - {name: sidecar, restartPolicy: Always, resources: {limits: {~Ascend910B4: 2}}}
                    - {name: check, resources: {limits: {~Ascend910B4: 1}}}
                    - {name: other, resources: {limits: {~Ascend910B2: 1}}}
                  containers:
                    - {name: a, resources: {limits: {~Ascend910B4: 2}}}
                    - {name: b, resources: {requests: {~Ascend910B4: 2}}}
                    - {name: none, resources: {limits: {~Ascend910B4: 0}}}
                """));

        assertThat(PodTemplates.containers(translation.pod()))
                .map(container -> container.at("/resources/claims/0/name").asString(""))
                .containsExactly("npu-1", "npu-2", "npu-4", "npu-2", "npu-3", "");
        assertThat(translation.claims()).hasSize(2);
    }

    @ParameterizedTest
    @CsvSource({
        "volcano, volcano, 0",
        "hami-scheduler, default-scheduler, 1",
        "default-scheduler, default-scheduler, 0",
        "yunikorn, yunikorn, 0"
    })
    void onlyAPluginsOwnSchedulerIsReplacedAndOnlyIfItIsMissing(String given, String kept, int warnings) {
        ObjectNode pod = pod("~npu: 1, cpu: 1", "");
        pod.withObjectProperty("spec").put("schedulerName", given);
        Translation translation = translate(pod);

        assertThat(translation.pod().at("/spec/schedulerName").asString()).isEqualTo(kept);
        assertThat(translation.warnings()).hasSize(warnings);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ~Ascend910B4: 1, ~Ascend910B4-memory: 2000                       | 8192
            ~Ascend910B4: 1                                                  | 32768
            ~Ascend910B4: 1, ~Ascend910B4-core: 10                           | 32768
            ~Ascend910B4: 1, ~Ascend910B4-memory: 2Gi, ~Ascend910B4-core: 10 | 2048
            """)
    void aQuotaIsChargedWhatHamiWouldHaveWritten(String limits, long memory) {
        assertThat(translate(pod(limits, "")).original().containers().get("main"))
                .containsEntry("huawei.com/Ascend910B4-memory", memory);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "~Ascend910: 4",
                "~Ascend310P: 1",
                "~Ascend910B: 1",
                "~Ascend910B: 1, ~Ascend910B-memory: 2000",
                "~Ascend310P: 1, ~Ascend310P-core: 10",
                "~Ascend910C: 2",
                "~Ascend910B2: 1, ~Ascend910B2-memory: 2000",
                "~vnpu-number: 1, ~vnpu-memory.1Gi: 8Gi",
                "~npu-core: 4"
            })
    void aCopyOfATranslatedPodGetsTheSameTranslation(String limits) {
        Translation first = translate(pod(limits, ""));
        Translation second =
                translate(TranslationMetadata.undone(TranslationMetadata.marked(first), Fixtures.DEFAULTS.legacy()));

        assertThat(TranslationMetadata.marked(second)).isEqualTo(TranslationMetadata.marked(first));
        assertThat(second.warnings()).isEqualTo(first.warnings());
    }

    @Test
    void anAnnotationThatUnderstatesTheClaimsShrinksTheClaims() {
        ObjectNode pod = TranslationMetadata.marked(translate(pod("~Ascend310: 4", "")));
        pod.withObject("/metadata/annotations")
                .put(
                        OriginalRequest.ANNOTATION,
                        translate(pod("~Ascend310: 1", "")).original().text());

        assertThat(requests(translate(TranslationMetadata.undone(pod, Fixtures.DEFAULTS.legacy()))))
                .containsExactly("npu model == 310");
    }

    @Test
    void aManifestThatIsAppliedAgainKeepsItsClaimsThoughTheClusterHasChanged() {
        ObjectNode stored = TranslationMetadata.marked(translate(pod("~Ascend910: 8", "")));
        Translation fresh = on("910B4", 8, 1, "~Ascend910: 8");

        assertThat(TranslationMetadata.marked(fresh)).isNotEqualTo(stored);
        assertThat(TranslationMetadata.likeBefore(fresh, stored)).isEqualTo(stored);
    }

    @Test
    void aRequestForAWholeNodeSelectsEachChipByIndex() {
        assertThat(requests(on("910B4", 8, 1, "~Ascend910: 8")))
                .containsExactlyElementsOf(IntStream.range(0, 8)
                        .mapToObj(i -> "npu model == 910B4 index == " + i)
                        .toList());
    }

    @Test
    void aRequestLargerThanALinkGroupTakesHalfFromEachGroup() {
        assertThat(requests(translate(pod("~Ascend910B2: 10", ""))))
                .map(request -> Integer.parseInt(request.replaceAll(".* ", "")))
                .containsExactly(0, 1, 2, 3, 4, 8, 9, 10, 11, 12);
    }

    @Test
    void severalSharesUseDistinctChipsOfOneLinkGroup() {
        Translation translation =
                translate(pod("~Ascend910B3: 2, ~Ascend910B3-core: 50, ~Ascend910B3-memory: 32768", ""));

        assertThat(requests(translation))
                .containsExactly(
                        "2 share 50 32Gi elastic model == 910B3 linkGroup == 0 or 2 share 50 32Gi elastic model == 910B3 linkGroup == 1");
        assertThat(translation.claims().toString()).contains("\"distinctAttribute\":\"npu.ascend-dra.io/index\"");
    }

    @Test
    void duoCardsArePreferredWhole() {
        assertThat(requests(on("310P3", 4, 2, "~Ascend310P: 2")))
                .containsExactly(
                        "2 npu model == 310P3 index in [2, 3] or 2 npu model == 310P3 index in [0, 1] or 2 npu model == 310P3");
    }

    @Test
    void everyCountStaysWithinTheLimitsOfAClaim() {
        for (int count = 2; count <= 16; count++) {
            JsonNode claim = translate(pod("~npu: " + count, ""))
                    .claims()
                    .values()
                    .iterator()
                    .next();

            assertThat(claim.findValues("firstAvailable")).allMatch(alternatives -> alternatives.size() <= 8);
            assertThat(claim.findValues("count")).allMatch(each -> each.asInt() <= 8);
            assertThat(claim.at("/devices/requests")
                            .valueStream()
                            .mapToInt(request -> request.findPath("count").asInt(1))
                            .sum())
                    .isEqualTo(count);
        }
    }

    private static Translation on(String model, int chips, int perCard, String limits) {
        return translate(
                pod(limits, ""),
                Fixtures.DEFAULTS,
                ClusterHardware.of(true, Stream.of(Fixtures.chips(chips, model, perCard))));
    }
}
