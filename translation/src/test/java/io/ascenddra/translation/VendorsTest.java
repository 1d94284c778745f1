package io.ascenddra.translation;

import static io.ascenddra.translation.Manifests.pod;
import static io.ascenddra.translation.Manifests.requests;
import static io.ascenddra.translation.Manifests.translate;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ascenddra.api.Fixtures;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.translation.pod.Translation;
import io.ascenddra.translation.request.ClusterHardware;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VendorsTest {
    private static final String B4 = "~vnpu-use-npu-type: NPU-ASCEND-910B4";

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            ~vnpu-cores: 50, ~vnpu-memory.1Gi: 8     ;                                         ; share 50 8Gi fixed-share model == 910B4
            ~vnpu-cores: '50', ~vnpu-memory.1Gi: 8Gi ; ~vnpu-soft-scheduler-policy: ' Elastic' ; share 50 8Gi elastic model == 910B4
            ~vnpu-cores: 0, ~vnpu-memory.1Gi: 8      ; ~vnpu-soft-scheduler-policy: best-effort; share 8Gi best-effort model == 910B4
            ~vnpu-memory.1Gi: 512Mi                  ; ~vnpu-mode: SOFT                        ; share 100 1Gi fixed-share model == 910B4
            ~vnpu-cores: 50                          ;                                         ; share 50 28Gi fixed-share model == 910B4
            ~vnpu-cores: 100                         ;                                         ; npu model == 910B4
            ~vnpu-cores: 50                          ; ~vnpu-mode: hard, ~vnpu-hard-aicpu-level: low ; vnpu model == 910B4 && template == vir10_3c_16g
            ~vnpu-cores: 50                          ; ~vnpu-mode: Hard, ~vnpu-hard-aicpu-level: HIGH; vnpu model == 910B4 && template == vir10_4c_16g_m
            ~vnpu-cores: 5, ~vnpu-memory.1Gi: 8      ; ~vnpu-mode: hard                        ; vnpu model == 910B4 && template == vir05_1c_8g
            ~vnpu-cores: 5, ~vnpu-memory.1Gi: 9      ; ~vnpu-mode: hard                        ; vnpu model == 910B4 && template == vir10_3c_16g
            ~vnpu-cores: 51                          ; ~vnpu-mode: hard                        ; npu model == 910B4
            ~vnpu-cores: 1, ~vnpu-memory.1Gi: 1      ; ~vnpu-pod-device-scheduler-policy: spread; share 1 1Gi fixed-share model == 910B4
            ~vnpu-cores: 100                         ; ~vnpu-use-npu-dieID: 37e96e64-20c10a5a  ; npu model == 910B4 uuid == 37E96E64-20C10A5A
            """)
    void openFuyaoResourcesBecomeClaims(String limits, String annotations, String claim) {
        Translation translation = translate(pod(
                "~vnpu-number: 1, " + limits,
                "annotations: {%s, %s}".formatted(B4, requireNonNullElse(annotations, ""))));

        assertThat(requests(translation)).containsExactly(claim);
        assertThat(translation.warnings()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            ~vnpu-number: 1, ~vnpu-cores: 20, ~vnpu-memory.1Gi: 4             ; 1; true
            ~vnpu-number: 1, ~vnpu-cores: 20, ~vnpu-memory.1Gi: 4             ; 0; false
            ~Ascend910B4: 1, ~Ascend910B4-memory: 4096, ~Ascend910B4-core: 30 ; 1; true
            """)
    void aHighPriorityBecomesLatencySensitive(String limits, String priority, boolean sensitive) {
        Translation translation = translate(pod(limits, "annotations: {~vnpu-priority: '%s'}".formatted(priority)));

        assertThat(translation
                        .claims()
                        .values()
                        .iterator()
                        .next()
                        .at("/devices/config/0/opaque/parameters/latencySensitive")
                        .asBoolean(false))
                .isEqualTo(sensitive);
        assertThat(translation.warnings()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            ~Ascend910B2: 1, ~Ascend910B2-memory: 65536 ;                      ; npu model == 910B2
            ~Ascend910B2: 1, ~Ascend910B2-memory: 32769 ;                      ; npu model == 910B2
            ~Ascend910B2: 1, ~Ascend910B2-memory: 2k    ;                      ; vnpu model == 910B2 && template == vir06_1c_16g
            ~Ascend310P: 1, ~Ascend310P-memory: 4096    ;                      ; vnpu model == 310P3 && template == vir02
            ~Ascend910A: 1, ~Ascend910A-memory: 2184    ;                      ; vnpu model == 910A && template == vir02
            ~Ascend910B4: 1, ~Ascend910B4-memory: 8Gi   ; ~vnpu-mode: template ; vnpu model == 910B4 && template == vir05_1c_8g
            ~Ascend910B4: 1, ~Ascend910B4-memory: 4000  ; ~vnpu-mode: hami-core; share 4Gi best-effort model == 910B4
            ~Ascend910B4: 1, ~Ascend910B4-memory: 4096, ~Ascend910B4-core: 30; ; share 30 4Gi elastic model == 910B4
            ~Ascend910B4: 1, ~Ascend910B4-core: 30      ; ~vnpu-mode: enpu, ~enpu-policy: 1; share 30 28Gi fixed-share model == 910B4
            ~Ascend910B4: 1, ~Ascend910B4-core: 30      ; ~vnpu-mode: vcann-rt, ~enpu-policy: Fixed_Share; share 30 28Gi fixed-share model == 910B4
            ~Ascend910B4: 1, ~Ascend910B4-memory: 4096  ; ~vnpu-mode: ubs-virt, ~enpu-policy: besteffort; share 4Gi best-effort model == 910B4
            ~Ascend910B4: 1                             ; hami.io/no-use-Ascend910B4-uuid: 'a, b'; npu model == 910B4 !(uuid in [A, B])
            ~Ascend310P: 1, ~Ascend310P-memory: 40000   ;                      ; npu model == 310P3 && memory > 31233Mi && memory < 52056Mi
            """)
    void hamiResourcesBecomeClaims(String limits, String annotations, String claim) {
        Translation translation =
                translate(pod(limits, "annotations: {%s}".formatted(requireNonNullElse(annotations, ""))));

        assertThat(requests(translation)).containsExactly(claim);
        assertThat(translation.warnings()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            ~npu: 1                 ;                                  ; npu
            ~Ascend310: 1           ;                                  ; npu model == 310
            ~Ascend310P-IPro: 1     ;                                  ; npu model == 310P3
            ~ascend-1980: 1         ;                                  ; npu model in [910A, 910B1, 910B2, 910B3, 910B4, 910B4-1, A3]
            ~Ascend310P-2c.1cpu: 1  ;                                  ; vnpu model == 310P3 && template == vir02_1c
            ~Ascend910-5c.1cpu.16g: 1;                                 ; vnpu model in [910B3, 910B4-1] && template == vir05_1c_16g
            ~npu-core: 8 ; ring-controller.atlas: ascend-310P, vnpu-dvpp: 'null'; npu model == 310P3
            ~npu-core: 4 ; ring-controller.atlas: ascend-310P                   ; vnpu model == 310P3 && template == vir04_3c
            ~npu-core: 4 ; ring-controller.atlas: ascend-310P, vnpu-dvpp: 'yes' ; vnpu model == 310P3 && template == vir04_4c_dvpp
            ~npu-core: 4 ; ring-controller.atlas: ascend-310P, vnpu-dvpp: 'No'  ; vnpu model == 310P3 && template == vir04_3c_ndvpp
            ~npu-core: 2 ; ring-controller.atlas: ascend-310P, vnpu-level: high ; vnpu model == 310P3 && template == vir02 or vnpu model == 310P3 && template == vir02_1c
            ~npu-core: 10; ring-controller.atlas: ascend-910b, vnpu-dvpp: 'yes' ; vnpu model in [910B3, 910B4-1] && template == vir10_3c_32g || model == 910B4 && template == vir10_4c_16g_m
            ~Ascend910B4: 40; ~scheduler.softShareDev.aicoreQuota: 40, ~scheduler.softShareDev.hbmQuota: 2048, ~scheduler.softShareDev.policy: elastic; share 40 2Gi elastic model == 910B4
            """)
    void huaweiResourcesBecomeClaims(String limits, String labels, String claim) {
        Translation translation = translate(pod(limits, "labels: {%s}".formatted(requireNonNullElse(labels, ""))));

        assertThat(requests(translation)).containsExactly(claim);
        assertThat(translation.warnings()).isEmpty();
    }

    @Test
    void aShareThatFitsEveryModelHasNoModelSelector() {
        assertThat(requests(translate(pod("~vnpu-number: 1, ~vnpu-cores: 50, ~vnpu-memory.1Gi: 8", ""))))
                .containsExactly("share 50 8Gi fixed-share");
    }

    @Test
    void aShareWithoutMemoryGetsEachVariantsWholeMemory() {
        assertThat(requests(translate(pod("~vnpu-number: 1, ~vnpu-cores: 50", "")))
                        .get(0)
                        .split(" or ", -1))
                .containsExactly(
                        "share 50 60Gi fixed-share model in [910B1, 910B2, 910B3, 910B4-1]",
                        "share 50 40Gi fixed-share model == 310P3 && memory > 31233Mi && memory < 52056Mi",
                        "share 50 28Gi fixed-share model in [910A, 910B4]",
                        "share 50 19Gi fixed-share model == 310P3 && memory > 14609Mi && memory < 24348Mi");
    }

    @Test
    void theSettingsAddNames() {
        Settings settings = Fixtures.settings(
                "legacy: {names: {example.com/big: {models: [910B3], rounding: {vir10_3c_32g: 30000}}}}");

        assertThat(requests(translate(
                        pod("example.com/big: 1, example.com/big-memory: 4096", ""),
                        settings,
                        ClusterHardware.UNKNOWN)))
                .containsExactly("vnpu model == 910B3 && template == vir10_3c_32g");
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            ~vnpu-number: 1, ~vnpu-cores: 10, ~vnpu-memory.1Gi: 2 ;                  ; share fixed-share model == 910B4 && cores == 10 or vnpu model == 910B4 && template == vir10_3c_16g
            ~vnpu-number: 1, ~vnpu-cores: 10, ~vnpu-memory.1Gi: 3 ;                  ; vnpu model == 910B4 && template == vir10_3c_16g
            ~vnpu-number: 1, ~vnpu-cores: 10                      ; ~vnpu-mode: hard ; vnpu model == 910B4 && template == vir10_3c_16g
            ~Ascend910B4: 1, ~Ascend910B4-memory: 1024            ; ~vnpu-mode: enpu ; share elastic model == 910B4 && cores == 10 or vnpu model == 910B4 && template == vir10_3c_16g
            ~Ascend910B4: 1                                       ;                  ; npu model == 910B4
            """)
    void theFixedLayoutGivesTheSmallestDeviceThatCovers(String limits, String annotations, String claim) {
        assertThat(requests(fixed(limits, annotations))).containsExactly(claim);
    }

    @Test
    void theFixedLayoutRefusesWhatNoFixedDeviceCovers() {
        assertThatThrownBy(() -> fixed("~vnpu-number: 1, ~vnpu-cores: 10, ~vnpu-memory.1Gi: 15", ""))
                .hasMessageContaining("no device of settings.fixedChips covers");
        assertThatThrownBy(() -> fixed("~Ascend910B4: 2, ~Ascend910B4-core: 10, ~Ascend910B4-memory: 1024", ""))
                .hasMessageContaining("need the dynamic layout");
    }

    private static Translation fixed(String limits, String annotations) {
        return translate(
                pod(limits, "annotations: {%s}".formatted(requireNonNullElse(annotations, ""))),
                Fixtures.settings("fixedChips: [{chips: [0], templates: [vir10_3c_16g]}, {chips: [1], shares: 10}]"),
                ClusterHardware.of(false, Stream.of(Fixtures.chips(8, "910B4"))));
    }
}
