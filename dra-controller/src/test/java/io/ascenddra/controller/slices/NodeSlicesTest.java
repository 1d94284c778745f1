package io.ascenddra.controller.slices;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.allocation.capacity.ChipAllocation;
import io.ascenddra.allocation.capacity.NodeAllocations;
import io.ascenddra.api.Fixtures;
import io.ascenddra.api.Quantities;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.node.Chip;
import io.ascenddra.controller.TestNode;
import io.fabric8.kubernetes.api.model.resource.v1.Counter;
import io.fabric8.kubernetes.api.model.resource.v1.Device;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceCapacity;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSlice;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSliceSpec;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

class NodeSlicesTest {
    @Test
    void anAllocationThatTheCountersExpressChangesNoSlice() {
        NodeSlices idle = NodeSlices.of(TestNode.of(2, "910B4").input());

        assertThat(NodeSlices.of(TestNode.of(2, "910B4").allocated("card-1").input()))
                .isEqualTo(idle);
        assertThat(NodeSlices.of(TestNode.of(2, "910B4").broken(1).input())).isNotEqualTo(idle);
    }

    @Provide
    Arbitrary<TestNode> sites() {
        return Combinators.combine(
                        Arbitraries.integers().between(1, 32),
                        Arbitraries.of("310P3", "910A", "910B1", "910B2", "910B3", "910B4", "910B4-1", "A3", "999X"),
                        Arbitraries.of(1, 2),
                        Arbitraries.of("n", "n".repeat(199) + "." + "n".repeat(53)),
                        Arbitraries.of(
                                "",
                                "fixedChips: [{shares: 20}]",
                                "fixedChips: [{chips: [1], templates: [vir02, vir04]}]"))
                .as((count, model, perCard, name, settings) -> new TestNode(Fixtures.chips(count, model, perCard))
                        .named(name)
                        .settings(settings));
    }

    @Property(tries = 120, seed = "1")
    void slicesKeepTheLimitsOf134AndCannotPanicItsScheduler(@ForAll("sites") TestNode node) {
        List<ResourceSlice> slices = node.on(TestNode.V1_34).slices();
        assertValidPools(slices);
        assertThat(slices).extracting(ResourceSlice::getSpec).allSatisfy(spec -> {
            assertThat(spec.getPool().getResourceSliceCount()).isOne();
            assertThat(spec.getDevices()).hasSizeBetween(slices.size() > 1 ? 32 : 1, 128);
            assertThat(spec.getSharedCounters().stream()
                            .mapToInt(set -> set.getCounters().size())
                            .sum())
                    .isLessThanOrEqualTo(32);
            assertThat(spec.getDevices().stream()
                            .flatMap(device -> device.getConsumesCounters().stream())
                            .mapToInt(use -> use.getCounters().size())
                            .sum())
                    .isLessThanOrEqualTo(1024);
            Map<String, DeviceCapacity> first = spec.getDevices().get(0).getCapacity();
            spec.getDevices()
                    .forEach(device -> device.getCapacity()
                            .forEach((name, capacity) -> assertThat(
                                            first.get(name).getValue())
                                    .isGreaterThanOrEqualTo(capacity.getValue())));
        });
    }

    @Property(tries = 120, seed = "2")
    void slicesKeepTheLimitsOf135AndNoDeviceChangesPoolOnTheWay(
            @ForAll("sites") TestNode node, @ForAll boolean latest) {
        List<ResourceSlice> slices =
                node.on(latest ? TestNode.V1_37 : TestNode.V1_35).slices();
        assertValidPools(slices);
        assertThat(slices).extracting(ResourceSlice::getSpec).allSatisfy(spec -> {
            assertThat(spec.getDevices().isEmpty())
                    .isNotEqualTo(spec.getSharedCounters().isEmpty());
            assertThat(spec.getDevices())
                    .hasSizeLessThanOrEqualTo(64)
                    .allMatch(device -> device.getConsumesCounters().size() <= 2);
            assertThat(spec.getSharedCounters()).hasSizeLessThanOrEqualTo(8);
        });
        assertThat(poolsByDevice(slices))
                .isEqualTo(poolsByDevice(node.on(TestNode.V1_34).slices()));
    }

    /** Simulates the scheduler with the published counters, and compares each step with the plugin's rule. */
    @Property(tries = 60, seed = "3")
    void theCountersAllowExactlyWhatThePluginWillPrepare(@ForAll("models") String model, @ForAll Random random) {
        List<Chip> chips = Fixtures.chips(2, model, 2);
        ResourceSliceSpec spec = new TestNode(chips).slices().get(0).getSpec();
        Map<String, Long> left = new HashMap<>();
        spec.getSharedCounters().forEach(set -> left.putAll(amounts(set.getName(), set.getCounters())));
        NodeAllocations held = new NodeAllocations(Fixtures.DEFAULTS.catalog(), chips, List.of());
        List<Device> devices = new ArrayList<>(spec.getDevices());
        Collections.shuffle(devices, random);
        for (Device device : devices) {
            Map<String, Long> needs = new HashMap<>();
            device.getConsumesCounters().forEach(use -> needs.putAll(amounts(use.getCounterSet(), use.getCounters())));
            boolean allowed = needs.entrySet().stream().allMatch(need -> need.getValue() <= left.get(need.getKey()));
            DeviceName name = DeviceName.parse(device.getName()).orElseThrow();
            ChipAllocation booking = name instanceof DeviceName.Partition partition
                    ? new ChipAllocation.Partition(name.chip(), "", partition.template(), null)
                    : new ChipAllocation.Whole(name.chip(), "");
            assertThat(allowed)
                    .as("%s beside %s", name, held.held())
                    .isEqualTo(held.obstacleTo(booking).isEmpty());
            if (allowed) {
                needs.forEach((counter, amount) -> left.merge(counter, -amount, Long::sum));
                held = held.with(booking);
            }
        }
    }

    @Provide
    Arbitrary<String> models() {
        return Arbitraries.of("310P3", "910A", "910B2", "910B3", "910B4");
    }

    @Test
    void cardsGoFromTheLastChipDownThenSharesThenPartitionsSmallestFirst() {
        assertThat(TestNode.of(2, "910B2").slices().get(0).getSpec().getDevices())
                .extracting(Device::getName)
                .filteredOn(name -> !name.matches("vnpu.*[123]"))
                .containsExactly(
                        "card-1",
                        "card-0",
                        "share-0",
                        "share-1",
                        "vnpu-0-vir06-1c-16g-0",
                        "vnpu-1-vir06-1c-16g-0",
                        "vnpu-0-vir12-3c-32g-0",
                        "vnpu-1-vir12-3c-32g-0");
    }

    @Test
    void aPartitionHasItsUsableMemoryAndItsUnits() {
        Device quarter =
                TestNode.of(1, "910B4").slices().get(0).getSpec().getDevices().get(2);
        assertThat(quarter.getCapacity().entrySet())
                .extracting(entry -> entry.getKey() + "=" + entry.getValue().getValue())
                .containsExactly(
                        "aiCores=5",
                        "aiCpus=1",
                        "cores=25",
                        "memory=7Gi",
                        "seats=0",
                        "videoDecoders=0",
                        "videoEncoders=0");
    }

    @Test
    void aLongReasonIsCutToTheLimitInBytes() {
        Device card = TestNode.of(1, "A3")
                .faulty(0, "故障".repeat(40))
                .slices()
                .get(0)
                .getSpec()
                .getDevices()
                .get(0);
        assertThat(card.getAttributes().get("withheldBecause").getString()).hasSize(21);
    }

    /** The invariants of every version, including those that the API server does not check. */
    private static void assertValidPools(List<ResourceSlice> slices) {
        assertThat(slices)
                .extracting(slice -> slice.getMetadata().getName())
                .doesNotHaveDuplicates()
                .allMatch(name -> name.length() <= 253 && name.matches("[a-z0-9]+([.-][a-z0-9]+)*"));
        slices.stream()
                .map(ResourceSlice::getSpec)
                .collect(groupingBy(spec -> spec.getPool().getName()))
                .forEach((pool, specs) -> {
                    List<Device> devices = specs.stream()
                            .flatMap(spec -> spec.getDevices().stream())
                            .toList();
                    Set<String> counters = specs.stream()
                            .flatMap(spec -> spec.getSharedCounters().stream())
                            .flatMap(set -> amounts(set.getName(), set.getCounters()).keySet().stream())
                            .collect(toSet());
                    assertThat(pool)
                            .hasSizeLessThanOrEqualTo(253)
                            .isNotEqualTo(specs.get(0).getNodeName());
                    assertThat(specs).allMatch(spec -> spec.getPool().getResourceSliceCount() == specs.size());
                    assertThat(devices).extracting(Device::getName).doesNotHaveDuplicates();
                    assertThat(devices)
                            .allMatch(device -> device.getAttributes().size()
                                            + device.getCapacity().size()
                                    <= 32);
                    assertThat(devices.stream()
                                    .flatMap(device -> device.getConsumesCounters().stream())
                                    .flatMap(use -> amounts(use.getCounterSet(), use.getCounters()).keySet().stream()))
                            .isSubsetOf(counters);
                });
    }

    private static Map<String, String> poolsByDevice(List<ResourceSlice> slices) {
        Map<String, String> pools = new HashMap<>();
        slices.forEach(slice -> slice.getSpec()
                .getDevices()
                .forEach(device ->
                        pools.put(device.getName(), slice.getSpec().getPool().getName())));
        pools.keySet().removeIf(name -> name.startsWith("filler"));
        return pools;
    }

    private static Map<String, Long> amounts(String set, Map<String, Counter> counters) {
        return counters.entrySet().stream()
                .collect(toMap(
                        entry -> set + "/" + entry.getKey(),
                        entry -> Quantities.wholeNumber(entry.getValue().getValue())));
    }

    @Test
    void besideKueueAClosedShareMatchesItsClassButAsksForMoreCoresThanTheChipHas() {
        List<ResourceSlice> slices =
                TestNode.of(1, "910B4").on(TestNode.V1_35.withKueue()).slices();
        Device share = slices.get(0).getSpec().getDevices().get(1);

        assertThat(share.getAttributes().get("type").getString()).isEqualTo("share");
        assertThat(share.getConsumesCounters()
                        .get(0)
                        .getCounters()
                        .get("ai-cores")
                        .getValue()
                        .toString())
                .isEqualTo("21");
        assertThat(SliceDevices.chipsThatMayBeOpen(slices.get(0))).isEmpty();
    }
}
