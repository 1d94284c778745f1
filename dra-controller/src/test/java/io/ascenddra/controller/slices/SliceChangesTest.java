package io.ascenddra.controller.slices;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.allocation.device.ChipMode;
import io.ascenddra.allocation.device.NodeSliceInput;
import io.ascenddra.controller.TestNode;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSlice;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SliceChangesTest {
    private static TestNode node() {
        return TestNode.of(8, "910B4").on(TestNode.V1_35);
    }

    /** As the API server would return them, which may be in other units. */
    private static List<StoredSlice> stored(List<ResourceSlice> slices) {
        KubernetesSerialization json = new KubernetesSerialization();
        return slices.stream()
                .map(slice ->
                        json.unmarshal(json.asJson(slice).replace("\"28Gi\"", "\"28672Mi\""), ResourceSlice.class))
                .map(slice -> StoredSlice.of(slice.edit()
                        .editMetadata()
                        .withResourceVersion("1")
                        .endMetadata()
                        .build()))
                .toList();
    }

    @Test
    void nothingIsWrittenWithoutAChange() {
        assertThat(SliceChanges.between(stored(node().slices()), node().slices()))
                .isEqualTo(new SliceChanges(List.of(), List.of()));
    }

    @Test
    void openingAChipWithholdsItsVnpusBeforeItOffersItsShareInTheSameGeneration() {
        NodeSliceInput opened = new NodeSliceInput(node().build(), Map.of(7, ChipMode.OPEN), Map.of(), false);
        NodeSliceInput closed = new NodeSliceInput(node().build(), Map.of(7, ChipMode.EXCLUSIVE), Map.of(), false);

        assertThat(SliceChanges.between(
                                stored(NodeSlices.of(closed).build()),
                                NodeSlices.of(opened).build())
                        .writes())
                .extracting(slice -> slice.getSpec().getDevices().get(0).getName() + " "
                        + slice.getSpec().getPool().getGeneration())
                .containsExactly("vnpu-7-vir05-1c-8g-0 1", "card-7 1");
    }

    @Test
    void aNewShapeRewritesThePoolInANewGeneration() {
        SliceChanges changes = SliceChanges.between(
                stored(node().slices()), node().on(TestNode.GATES_OFF).slices());
        assertThat(changes.deletions()).hasSize(3);
        assertThat(changes.writes())
                .extracting(slice -> slice.getSpec().getPool().getGeneration())
                .containsExactly(2L);
    }
}
