package io.ascenddra.controller.slices;

import static java.util.Comparator.comparing;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.allocation.device.ClusterFeatures;
import io.ascenddra.controller.TestNode;
import io.fabric8.kubernetes.api.model.resource.v1.Device;
import java.util.List;
import java.util.Random;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class SliceCutterTest {
    /** The names in each slice that has devices, the slices by name. */
    private static List<List<String>> names(TestNode node) {
        return node.slices().stream()
                .sorted(comparing(slice -> slice.getMetadata().getName()))
                .map(slice -> slice.getSpec().getDevices().stream()
                        .map(Device::getName)
                        .toList())
                .filter(devices -> !devices.isEmpty())
                .toList();
    }

    @Test
    void theFirstFitOfTheLatestAllocatorJoinsAChipThatIsInUse() {
        List<List<String>> slices =
                names(TestNode.of(8, "910B4").on(TestNode.V1_37).allocated("vnpu-6-vir05-1c-8g-0", "share-5"));

        assertThat(slices).map(List::size).containsExactly(16, 32, 40);
        assertThat(slices.get(0)).startsWith("card-7", "card-6").containsSequence("card-0", "share-5", "share-0");
        assertThat(slices.get(1)).startsWith("vnpu-6-vir05-1c-8g-0", "vnpu-6-vir05-1c-8g-1");
        assertThat(slices.get(2).get(0)).startsWith("vnpu-6-vir10");
    }

    @Test
    void aSchedulerThatStartsWithAnySliceFindsAllCardsTogetherAndTheSmallestVnpuFirst() {
        for (ClusterFeatures features : List.of(TestNode.V1_35, TestNode.V1_37.withOtherScheduler("volcano"))) {
            List<List<String>> slices = names(TestNode.of(8, "910B4").on(features));

            assertThat(slices)
                    .map(slice -> slice.get(0))
                    .containsExactly("card-7", "vnpu-0-vir05-1c-8g-0", "vnpu-7-vir05-1c-8g-0");
            assertThat(slices.get(0)).contains("card-0", "share-7");
        }
    }

    @Property(tries = 60, seed = "1")
    void noAllocationMovesADeviceToAnotherSlice(@ForAll Random random, @ForAll boolean latest) {
        TestNode node = TestNode.of(
                        1 + random.nextInt(16),
                        List.of("310P3", "910A", "910B2", "910B4").get(random.nextInt(4)))
                .on(latest ? TestNode.V1_37 : TestNode.V1_35);
        List<List<String>> idle = names(node);
        idle.forEach(slice -> node.allocated(slice.get(random.nextInt(slice.size()))));

        assertThat(names(node).stream().map(Set::copyOf).toList())
                .isEqualTo(idle.stream().map(Set::copyOf).toList());
    }
}
