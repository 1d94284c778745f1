package io.ascenddra.controller.slices;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.controller.TestNode;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSlice;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.List;
import org.junit.jupiter.api.Test;

class SliceChangesTest {
    private static TestNode node() {
        return TestNode.of(8, "910B4").on(TestNode.V1_35);
    }

    /** As the API server would return them, which may be in other units. */
    private static List<StoredSlice> stored(TestNode node) {
        KubernetesSerialization json = new KubernetesSerialization();
        return node.slices().stream()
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
        assertThat(SliceChanges.between(stored(node()), node().slices()))
                .isEqualTo(new SliceChanges(List.of(), List.of()));
    }

    @Test
    void withholdingAChipIsOneWriteInTheSameGeneration() {
        assertThat(SliceChanges.between(
                                stored(node()), node().faulty(7, "alarm").slices())
                        .writes())
                .extracting(slice -> slice.getSpec().getPool().getGeneration())
                .containsExactly(1L);
    }

    @Test
    void aNewShapeRewritesThePoolInANewGeneration() {
        SliceChanges changes = SliceChanges.between(
                stored(node()), node().on(TestNode.GATES_OFF).slices());
        assertThat(changes.deletions()).hasSize(2);
        assertThat(changes.writes())
                .extracting(slice -> slice.getSpec().getPool().getGeneration())
                .containsExactly(2L);
    }
}
