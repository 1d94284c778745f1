package io.ascenddra.translation;

import static io.ascenddra.translation.Manifests.pod;
import static io.ascenddra.translation.Manifests.requests;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ascenddra.api.Bytes;
import io.ascenddra.api.Fixtures;
import io.ascenddra.api.catalog.Template;
import io.ascenddra.api.claim.ShareSize;
import io.ascenddra.api.node.Chip;
import io.ascenddra.translation.request.ClusterHardware;
import io.ascenddra.translation.vendor.ResourceMeasure;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Translation for chips of which the catalogue does not tell everything. */
class ReportedHardwareTest {
    private static final List<Chip> OTHER_BOARD =
            node("model: 910B4-1, aiCores: 20, memory: 60Gi, templatesFrom: 910B4");
    private static final List<Chip> ATLAS_350 = node("model: '950', aiCores: 28, memory: 108Gi");

    /** Eight chips, in link groups of four. */
    private static List<Chip> node(String fields) {
        return IntStream.range(0, 8)
                .mapToObj(i ->
                        Manifests.yaml("{index: %d, card: %<d, linkGroup: %d, numaNode: 0, uuid: u, pciBusId: p, %s}"
                                .formatted(i, i / 4, fields)))
                .map(chip -> JsonMapper.shared().treeToValue(chip, Chip.class))
                .toList();
    }

    private static List<String> on(Stream<List<Chip>> nodes, ObjectNode pod) {
        return requests(Manifests.translate(pod, Fixtures.DEFAULTS, ClusterHardware.of(true, nodes)));
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            ~npu: 1                                       ; npu
            ~npu: 4                                       ; 4 npu model == 950 linkGroup == 1 or 4 npu model == 950 linkGroup == 0
            """)
    void a950IsTranslatedByTheSizeThatItsChipsReport(String limits, String claim) {
        assertThat(on(Stream.of(ATLAS_350), pod(limits, null))).containsExactly(claim);
    }

    @Test
    void huaweisSoftShareMayBeLargerThanAnyOlderChip() {
        ObjectNode pod = pod(
                "~npu: 30",
                "labels: {~scheduler.softShareDev.aicoreQuota: '30', ~scheduler.softShareDev.hbmQuota: '102400'}");

        assertThat(on(Stream.of(ATLAS_350), pod)).containsExactly("share 30 100Gi fixed-share model == 950");
    }

    @Test
    void aShareLargerThanTheClustersChipsIsRefused() {
        assertThatThrownBy(() -> on(
                        Stream.of(ATLAS_350),
                        pod("~npu: 1, ~npu-memory: 122880", "annotations: {~vnpu-mode: hami-core}")))
                .hasMessageContaining("a 950, has 112Gi");
    }

    @Test
    void aVnpuHasTheTemplateOfEachBoardInTheCluster() {
        ObjectNode pod = pod("~Ascend910B4-1: 1, ~Ascend910B4-1-memory: 12000", null);

        assertThat(on(Stream.of(OTHER_BOARD), pod.deepCopy()))
                .containsExactly("vnpu model == 910B4-1 && template == vir05_1c_8g");
        assertThat(on(Stream.of(OTHER_BOARD, Fixtures.chips(8, "910B4-1")), pod))
                .containsExactly(
                        "vnpu model == 910B4-1 && template == vir05_1c_8g || model == 910B4-1 && template == vir05_1c_16g");
    }

    @Test
    void aQuotaCountsAnotherBoardsTemplateLikeTheModelsOwnOfThatSize() {
        Chip chip = OTHER_BOARD.get(0);
        Template quarter = chip.splitting(Fixtures.DEFAULTS.catalog())
                .template("vir05_1c_8g")
                .orElseThrow();
        ResourceMeasure measure = new ResourceMeasure(Fixtures.DEFAULTS);

        assertThat(Stream.of("huawei.com/Ascend910B4-1-memory", "huawei.com/Ascend910B-memory"))
                .allSatisfy(name -> assertThat(measure.of(name, chip, quarter, new ShareSize(25, Bytes.parse("15Gi"))))
                        .isEqualTo(16384));
    }

    @Test
    void onlyTheNameNpuCountsA950() {
        ResourceMeasure measure = new ResourceMeasure(Fixtures.DEFAULTS);
        ShareSize whole = new ShareSize(100, Bytes.parse("108Gi"));

        assertThat(Stream.of("npu", "npu-memory", "Ascend910")
                        .map(name -> measure.of("huawei.com/" + name, ATLAS_350.get(0), null, whole)))
                .containsExactly(1L, 112L * 1024, 0L);
    }

    @Test
    void anA3IsSharedAndSplitIfItIsNamedOrANodeHasIt() {
        assertThat(on(Stream.of(), pod("~Ascend910C: 1, ~Ascend910C-core: 50, ~Ascend910C-memory: 8192", null)))
                .containsExactly("share 50 8Gi elastic model == A3");
        assertThat(on(Stream.of(Fixtures.chips(16, "A3", 2)), pod("~Ascend910-6c.1cpu.16g: 1", null)))
                .singleElement()
                .asString()
                .contains("model == A3 && template == vir06_1c_16g");
    }
}
