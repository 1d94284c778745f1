package io.ascenddra.controller.slices;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.Bytes;
import io.ascenddra.api.Fixtures;
import io.ascenddra.api.node.SpareOffer;
import io.ascenddra.controller.TestNode;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.resource.v1.CapacityRequestPolicy;
import io.fabric8.kubernetes.api.model.resource.v1.Device;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceTaint;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSlice;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SpareSlicesTest {
    private static final long GIB = 1L << 30;

    private static TestNode node(int... offers) {
        return TestNode.of(offers.length, "910B4").on(TestNode.V1_37).lending(offers);
    }

    private static boolean isSpare(ResourceSlice slice) {
        return slice.getSpec().getPool().getName().contains("/npu-spare-");
    }

    private static List<Device> spares(TestNode node) {
        return node.slices().stream()
                .filter(SpareSlicesTest::isSpare)
                .flatMap(slice -> slice.getSpec().getDevices().stream())
                .toList();
    }

    private static Device spare(TestNode node, int chip) {
        return spares(node).stream()
                .filter(device -> device.getName().equals("spare-" + chip))
                .findFirst()
                .orElseThrow();
    }

    /** Each device as its amounts, or as why it is withheld. */
    private static List<String> offers(TestNode node) {
        return spares(node).stream()
                .map(device -> device.getName() + " "
                        + (device.getAttributes().containsKey("withheldReason")
                                ? text(device, "withheldReason") + ": " + text(device, "withheldBecause")
                                : Stream.of("memory", "tenants", "processes")
                                        .map(name -> device.getCapacity()
                                                .get(name)
                                                .getValue()
                                                .toString())
                                        .collect(joining(" "))))
                .toList();
    }

    private static String text(Device device, String attribute) {
        return device.getAttributes().get(attribute).getString();
    }

    @Test
    void theLargestOfferIsFirstAndNoneIsWithheldWithThePluginsReason() {
        assertThat(offers(node(4, 0, 25)))
                .containsExactly("spare-2 25Gi 20 40", "spare-0 4Gi 20 40", "spare-1 NothingSpare: its shares use it");
        assertThat(spares(node(4))).singleElement().satisfies(device -> {
            assertThat(text(device, "type")).isEqualTo("spare");
            assertThat(device.getAllowMultipleAllocations()).isTrue();
            assertThat(device.getConsumesCounters()).isEmpty();
        });
    }

    @Test
    void whatIsAllocatedAndNotYetPreparedIsTakenOffAtOnce() {
        TestNode node = node(25, 25, 25, 25, 25)
                .allocated(Map.of("memory", 8 * GIB), "share-0")
                .prepared("0", "share-0", null)
                .allocated(Map.of("memory", 8 * GIB, "processes", 6L), "share-1")
                .allocated(Map.of("memory", 25 * GIB), "share-2")
                .allocated("card-3", "vnpu-4-vir05-1c-8g-0");

        assertThat(offers(node))
                .containsExactly(
                        "spare-0 25Gi 20 40",
                        "spare-1 17Gi 19 34",
                        "spare-2 NothingSpare: a new share lends nothing until its use is measured",
                        "spare-3 NothingSpare: the chip is in use as a card",
                        "spare-4 NothingSpare: the chip is split into vNPUs");
    }

    @Test
    void aVnpuEndsTheOfferOfBothChipsOfACardThatSplitsAsOne() {
        TestNode node = new TestNode(Fixtures.chips(2, "310P3", 2))
                .on(TestNode.V1_37)
                .lending(9, 9)
                .allocated("vnpu-0-vir02-0");

        assertThat(offers(node)).hasSize(2).allMatch(offer -> offer.contains("NothingSpare"));
    }

    @Test
    void aChipOutOfServiceLendsNothingButAReservedOneDoes() {
        assertThat(offers(node(9, 9, 9).faulty(0, "hot").linkDown(1).reserving(2)))
                .containsExactly(
                        "spare-0 Unhealthy: hot", "spare-1 BrokenLink: its HCCS link is down", "spare-2 9Gi 20 40");
        assertThat(offers(node(9).stopped())).singleElement().asString().contains("PluginNotServing");
        assertThat(spare(
                                node(9).settings("{spare: {enabled: true}, health: {evict: true}}")
                                        .broken(0),
                                0)
                        .getTaints())
                .extracting(DeviceTaint::getEffect)
                .containsExactly("NoExecute");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            device: card-0                           | 1
            pool: node-1/npu-0, device: card-0       | 1
            pool: node-1/npu-0                       | 1
            pool: node-1/npu-0, device: card-1       | 0
            device: share-0                          | 0
            driver: npu.ascend-dra.io                | 0
            pool: node-1/npu-spare-0                 | 0
            """)
    void theSliceCarriesTheTaintOfARuleThatNamesOnlyTheChipsCard(String selector, int taints) {
        assertThat(spare(node(9, 9).withTaintRule(selector, "NoExecute"), 0).getTaints())
                .hasSize(taints);
    }

    /** These are the API server's rules. */
    @ParameterizedTest
    @CsvSource({"0, 0, 0", "1, 1, 2", "1, 1, 1", "2, 2, 3", "25, 20, 40"})
    void everyRequestPolicyFitsItsCapacity(int gib, int tenants, int processes) {
        Device device = spare(node(1).offering(new SpareOffer(0, new Bytes(gib * GIB), tenants, processes, null)), 0);

        assertThat(text(device, "type")).isEqualTo(gib == 0 || processes < 2 ? "withheld" : "spare");
        device.getCapacity().forEach((name, capacity) -> {
            CapacityRequestPolicy policy = capacity.getRequestPolicy();
            assertThat(policy.getValidValues()).allMatch(value -> value.compareTo(capacity.getValue()) <= 0);
            Optional.ofNullable(policy.getValidRange()).ifPresent(range -> {
                assertThat(range.getMin().add(range.getStep())).isLessThanOrEqualTo(capacity.getValue());
                assertThat(range.getMax()).isLessThanOrEqualTo(capacity.getValue());
            });
        });
        assertThat(device.getCapacity().get("cores").getRequestPolicy().getValidValues())
                .containsExactly(new Quantity("0"));
    }

    @Test
    void aSpareDeviceHasEveryNameThatASelectorCanReadOnACard() {
        Device card = node(9).slices().get(0).getSpec().getDevices().get(0);

        assertThat(spare(node(9), 0).getCapacity().keySet())
                .isEqualTo(card.getCapacity().keySet());
        assertThat(spare(node(9), 0).getAttributes().keySet())
                .isEqualTo(card.getAttributes().keySet());
    }

    @Test
    void on134NoSliceIsSmallAndAnEmptyOfferIsNeverAmongTheFirstDevices() {
        TestNode node = node(0, 1).on(TestNode.V1_34);

        assertThat(node.slices())
                .hasSize(2)
                .allMatch(slice -> slice.getSpec().getDevices().size() >= 32);
        assertThat(spares(node).subList(0, 32)).allSatisfy(filler -> {
            assertThat(text(filler, "withheldReason")).isEqualTo("Filler");
            assertThat(filler.getCapacity().get("memory").getValue()).hasToString("28Gi");
        });
    }

    @Test
    void besideKueueAChipWithNoOfferMatchesItsClassButHasNoMemory() {
        Device device = spare(node(0).on(TestNode.V1_37.withKueue()), 0);

        assertThat(text(device, "type")).isEqualTo("spare");
        assertThat(device.getCapacity().get("memory").getValue().getNumericalAmount())
                .isZero();
        assertThat(device.getConsumesCounters()).isEmpty();
    }

    @Test
    void onlyTheDynamicLayoutLendsAndOnlyWithTheSetting() {
        assertThat(spares(node(9).on(TestNode.GATES_OFF))).isEmpty();
        assertThat(spares(TestNode.of(1, "999X").on(TestNode.V1_37).lending(9))).isEmpty();
        assertThat(node(9).allocated("spare-0")
                        .prepared("0", "spare-0", null)
                        .settings("")
                        .slices())
                .isEqualTo(TestNode.of(1, "910B4").on(TestNode.V1_37).slices());
    }

    @Test
    void theLargestNodeKeepsTheLimitOfASlice() {
        int[] offers = IntStream.generate(() -> 9).limit(128).toArray();

        assertThat(spares(node(offers))).hasSize(128);
        assertThat(node(offers).slices())
                .allMatch(slice -> slice.getSpec().getDevices().size() <= 64);
    }
}
