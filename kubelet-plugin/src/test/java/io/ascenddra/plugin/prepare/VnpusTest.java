package io.ascenddra.plugin.prepare;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ascenddra.api.Fixtures;
import io.ascenddra.api.catalog.Splitting;
import io.ascenddra.api.catalog.Template;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.node.Vnpu;
import io.ascenddra.hdk.HdkException;
import io.ascenddra.plugin.TestClaim;
import io.ascenddra.plugin.TestNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class VnpusTest {
    private static final TestClaim QUARTER = TestClaim.of("a", "vnpu-1-vir05-1c-8g-2");

    @TempDir
    Path folder;

    private static TestClaim vnpu(String name, String template) {
        return TestClaim.of(name, new DeviceName.Partition(0, template, 0).toString());
    }

    @Test
    void aVnpuExistsOnlyWhileItsClaimIsPreparedEvenAcrossARestart() throws IOException {
        try (TestNode node = new TestNode(folder, "2x910B4")) {
            node.prepare(QUARTER);
            node.restart();
            node.prepare(QUARTER);
            assertThat(node.report().vnpus()).containsExactly(new Vnpu(1, 116, "vir05_1c_8g", null, false));
            assertThat(node.spec("a")
                            .at("/devices/0/containerEdits/deviceNodes")
                            .toString())
                    .contains("\"path\":\"/dev/davinci116\"", "\"hostPath\":\"/dev/vdavinci116\"")
                    .doesNotContain("davinci1\"");
            node.unprepare("a");
            node.assertNothingIsLeft();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"1x310P3", "1x910A", "1x910B2", "1x910B3", "1x910B4"})
    void everyMixThatTheCountersAllowCanBeCreatedInAnyOrder(String chips) throws IOException {
        try (TestNode node = new TestNode(folder, chips)) {
            Splitting splitting = node.hardware.chip(0).splitting(node.hardware.catalog());
            Random random = new Random(1);
            List<List<Template>> fullMixes = Fixtures.mixes(splitting.templates(), splitting::fits).stream()
                    .filter(mix -> splitting.templates().stream()
                            .noneMatch(more -> splitting.fits(
                                    Stream.concat(mix.stream(), Stream.of(more)).toList())))
                    .toList();
            assertThat(fullMixes).isNotEmpty();
            for (List<Template> mix : fullMixes) {
                List<Template> order = new ArrayList<>(mix);
                Collections.shuffle(order, random);
                IntStream.range(0, order.size())
                        .forEach(i -> node.prepare(vnpu("c" + i, order.get(i).name())));
                assertThat(node.report().vnpus())
                        .extracting(Vnpu::template)
                        .isEqualTo(order.stream().map(Template::name).toList());
                // The simulator must also reject every further vNPU, or the catalogue is too strict.
                int nextId = 100 + Math.min(mix.size(), 15);
                splitting
                        .templates()
                        .forEach(more -> assertThatThrownBy(
                                        () -> node.hardware.hdk().createVnpu(0, nextId, more.name(), Optional.empty()))
                                .isInstanceOf(HdkException.class));
                IntStream.range(0, order.size()).forEach(i -> node.unprepare("c" + i));
            }
            node.assertNothingIsLeft();
        }
    }

    @Test
    void aCreateThatFailsAfterTakingEffectLeavesNoOrphan() throws IOException {
        try (TestNode node = new TestNode(folder, "2x910B4")) {
            node.host.run("fail --call dcmi_create_vdevice --code -8006 --after-effect");
            assertThat(node.tryPrepare(QUARTER)).contains("claim ml/a", "dcmi_create_vdevice", "timed out");
            node.assertNothingIsLeft();
            node.prepare(QUARTER);
        }
    }

    @Test
    void aVnpuThatCannotBeDestroyedStaysInTheLedger() throws IOException {
        try (TestNode node = new TestNode(folder, "2x910B4")) {
            node.prepare(QUARTER);
            node.host.run("fail --call dcmi_set_destroy_vdevice --code -8001");
            assertThat(node.tryUnprepare("a")).contains("still in use");
            assertThat(node.report().prepared()).hasSize(1);
            node.host.run("fail --call dcmi_set_destroy_vdevice --code -8005 --after-effect");
            node.unprepare("a");
            node.assertNothingIsLeft();
        }
    }

    @Test
    void aPodThatCannotEndGetsOneEventHoweverOftenTheKubeletRetries() throws IOException {
        try (TestNode node = new TestNode(folder, "2x910B4")
                .withPod(
                        "containers: [{name: main, resources: {claims: [{name: npu}]}}], resourceClaims: [{name: npu, resourceClaimName: a}]")) {
            node.prepare(QUARTER);
            node.host.run("fail --call dcmi_set_destroy_vdevice --code -8001 --times 2");
            node.tryUnprepare("a");
            node.tryUnprepare("a");

            assertThat(node.events).singleElement().satisfies(event -> {
                assertThat(event.reason()).isEqualTo("NpuReleaseFailed");
                assertThat(event.about().getKind()).isEqualTo("Pod");
                assertThat(event.message()).contains("still in use");
            });
        }
    }

    @Test
    void aForeignVnpuIsReportedBlocksTheCardAndSurvives() throws IOException {
        try (TestNode node = new TestNode(folder, "2x910B4")) {
            node.host.run("create-vnpu --chip 1 --template vir05_1c_8g");
            assertThat(node.tryPrepare(TestClaim.of("b", "card-1")))
                    .contains("vNPU 116, which this driver did not create");
            node.prepare(QUARTER);
            node.unprepare("a");
            assertThat(node.report().vnpus()).containsExactly(new Vnpu(1, 116, "vir05_1c_8g", null, true));
        }
    }

    @Test
    void afterARebootTheVnpuIsRecreatedWithAFreeId() throws IOException {
        try (TestNode node = new TestNode(folder, "2x910B4")) {
            node.prepare(QUARTER);
            node.host.run("destroy-vnpu --chip 1 --id 116");
            node.host.run("create-vnpu --chip 1 --template vir10_3c_16g");
            node.prepare(QUARTER);
            assertThat(node.spec("a").findValuesAsString("path")).contains("/dev/davinci117");
            node.unprepare("a");
            assertThat(node.report().vnpus()).extracting(Vnpu::template).containsExactly("vir10_3c_16g");
        }
    }
}
