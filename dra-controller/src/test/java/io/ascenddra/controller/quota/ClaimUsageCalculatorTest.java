package io.ascenddra.controller.quota;

import static io.ascenddra.controller.TestClaims.allocated;
import static io.ascenddra.controller.TestClaims.ask;
import static io.ascenddra.controller.TestClaims.claim;
import static io.ascenddra.controller.TestClaims.claimOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.allocation.request.NpuClaim;
import io.ascenddra.api.Bytes;
import io.ascenddra.api.Fixtures;
import io.ascenddra.api.claim.Claims;
import io.ascenddra.controller.TestClaims;
import io.ascenddra.controller.TestNode;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClaimUsageCalculatorTest {
    private final ClaimUsageCalculator calculator = calculator(List.of(TestNode.of(4, "910B4")));

    private static ClaimUsageCalculator calculator(List<TestNode> nodes, String... vendorKeys) {
        return new ClaimUsageCalculator(
                TestClaims.RESOLVER,
                Fixtures.DEFAULTS,
                name -> nodes.stream().map(TestNode::build).findFirst(),
                () -> TestNode.known(nodes),
                Set.of(vendorKeys));
    }

    private QuotaAmounts charge(ResourceClaim claim) {
        return calculator.of(NpuClaim.of(claim));
    }

    private static QuotaAmounts amounts(long cards, long cores, String memory) {
        return QuotaAmounts.of(cards, cores, Bytes.parse(memory));
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "|", quoteCharacter = '"', textBlock = """
            share     | 1 | cores: 1, memory: 1Gi     | true                           | 0 | 1   | 1Gi
            share     | 2 | cores: 30, memory: 1500Mi | true                           | 0 | 60  | 4Gi
            share     | 1 | memory: 8Gi               | true                           | 0 | 0   | 8Gi
            card      | 2 | cores: 1                  | true                           | 2 | 200 | 56Gi
            card      | 1 | ""                        | npu.model == '910B3'           | 1 | 100 | 60Gi
            card      | 4 | ""                        | has(npu.model)                 | 4 | 400 | 112Gi
            card      | 1 | ""                        | !has(npu.template) && 'uuid' in device.attributes['npu.ascend-dra.io'] | 1 | 100 | 28Gi
            card      | 1 | ""                        | npu.uuid == 'on another node'  | 1 | 100 | 28Gi
            card      | 1 | ""                        | aFunctionOfTomorrow(npu.model) | 1 | 100 | 140Gi
            card      | 1 | ""                        | npu.type.matches('(?i)[a-ᲀ]')  | 1 | 100 | 140Gi
            share     | 1 | cores: -300, memory: -1Gi | true                           | 0 | 0   | 1Gi
            partition | 1 | ""                        | true                           | 0 | 50  | 14Gi
            partition | 1 | ""                        | npu.template == 'vir05_1c_8g'  | 0 | 25  | 7Gi
            partition | 1 | ""                        | npu.template == 'vir05_1c_8g' ? true : npu.uuid == 'elsewhere' | 0 | 50 | 14Gi
            share     | 1 | memory: '1e1000000002'    | true                           | 0 | 0   | 4194304Gi
            gpu       | 8 | ""                        | true                           | 0 | 0   | 0
            """)
    void aRequestCostsTheMostThatItCouldGet(
            String deviceClass, int count, String capacities, String condition, long cards, long cores, String memory) {
        assertThat(charge(claim("c", ask(deviceClass, count, capacities, condition))))
                .isEqualTo(amounts(cards, cores, memory));
    }

    @Test
    void alternativesCostTheLargestOfEachAmountAndAdminAccessNothing() {
        ResourceClaim claim = claimOf(
                "c", """
                requests: [
                  {name: a, firstAvailable: [{name: x, %s}, {name: y, %s}]},
                  {name: b, exactly: {deviceClassName: card, adminAccess: true}}]
                """.formatted(ask("card", 1, "", "true"), ask("share", 2, "cores: 60, memory: 1Gi", "true")));

        assertThat(charge(claim)).isEqualTo(amounts(1, 120, "28Gi"));
    }

    @ParameterizedTest
    @CsvSource({"true, true", "true, aFunctionOfTomorrow(npu.model)", "false, true"})
    void spareMemoryIsChargedToItsOwnKeyAlone(boolean lending, String condition) {
        TestNode node = lending ? TestNode.of(4, "910B4").lending(20) : TestNode.of(4, "910B4");
        ClaimUsageCalculator withLegacyKey = calculator(List.of(node), "requests.huawei.com/Ascend910");

        assertThat(withLegacyKey
                        .of(NpuClaim.of(claim("c", ask("spare", 2, "memory: 1500Mi", condition))))
                        .byKey())
                .isEqualTo(Map.of("npu.ascend-dra.io/spare-memory", 4L << 30));
    }

    @ParameterizedTest
    @CsvSource({"spare-1", "spare-9"})
    void anAllocatedBorrowerKeepsItsChargeWhenLendingIsOffOrItsChipIsGone(String device) {
        ResourceClaim claim = allocated(claim("c", ask("spare", 1, "memory: 2Gi", "true")), "node-1", device);
        Claims.results(claim).get(0).setConsumedCapacity(Map.of("memory", new Quantity("2Gi")));

        assertThat(charge(claim).byKey()).isEqualTo(Map.of("npu.ascend-dra.io/spare-memory", 2L << 30));
    }

    @Test
    void aRequestOfUndecidedTypeIsChargedForSpareMemoryOnceItGetsSome() {
        ClaimUsageCalculator lending = new ClaimUsageCalculator(
                TestClaims.resolver(Map.of("either", TestClaims.classSelecting("npu.type in ['share', 'spare']"))),
                Fixtures.DEFAULTS,
                name -> Optional.empty(),
                () -> TestNode.known(List.of(TestNode.of(4, "910B4").lending(20))),
                Set.of());
        ResourceClaim alternatives = claimOf(
                "c",
                "requests: [{name: a, firstAvailable: [{name: x, %s}, {name: y, %s}]}]"
                        .formatted(ask("spare", 1, "memory: 8Gi", "true"), ask("share", 1, "memory: 3Gi", "true")));

        assertThat(lending.of(NpuClaim.of(alternatives)).byKey())
                .isEqualTo(Map.of("npu.ascend-dra.io/spare-memory", 8L << 30, "npu.ascend-dra.io/memory", 3L << 30));
        ResourceClaim either = claim("c", ask("either", 1, "memory: 3Gi", "true"));
        assertThat(lending.of(NpuClaim.of(either)).byKey()).isEqualTo(Map.of("npu.ascend-dra.io/memory", 3L << 30));
        ResourceClaim lent = allocated(either, "node-1", "spare-0");
        Claims.results(lent).get(0).setConsumedCapacity(Map.of("memory", new Quantity("3Gi")));
        assertThat(lending.of(NpuClaim.of(lent)).byKey()).isEqualTo(Map.of("npu.ascend-dra.io/spare-memory", 3L << 30));
    }

    @Test
    void allCostsTheLargestNode() {
        assertThat(charge(claim("c", "deviceClassName: card, allocationMode: All")))
                .isEqualTo(amounts(4, 400, "112Gi"));
    }

    @Test
    void anAllocatedClaimIsChargedWhatItGot() {
        assertThat(charge(allocated(claim("c", "deviceClassName: partition"), "node-1", "vnpu-0-vir05-1c-8g-0")))
                .isEqualTo(amounts(0, 25, "7Gi"));
    }

    @ParameterizedTest
    @CsvSource({"share-1, 10, 2Gi", "share-9, 10, 2Gi", "vnpu-1-vir05-1c-8g-0, 25, 7Gi"})
    void anAllocatedClaimKeepsItsChargeWhenItsChipIsSplitAnotherWay(String device, long cores, String memory) {
        ResourceClaim claim =
                allocated(claim("c", ask("share", 1, "cores: 10, memory: 2Gi", "true")), "node-1", device);
        Claims.results(claim)
                .get(0)
                .setConsumedCapacity(Map.of("cores", new Quantity("10"), "memory", new Quantity("2Gi")));
        TestNode fixed = TestNode.of(4, "910B4").settings("fixedChips: [{chips: [1], shares: 4}]");

        assertThat(calculator(List.of(fixed)).of(NpuClaim.of(claim))).isEqualTo(amounts(0, cores, memory));
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "|", quoteCharacter = '"', textBlock = """
            requests.huawei.com/Ascend910              | card      | ""                     | true                          | 2
            requests.huawei.com/Ascend910              | share     | cores: 1, memory: 1Gi  | true                          | 2
            requests.huawei.com/Ascend310P             | card      | ""                     | true                          | 0
            requests.huawei.com/Ascend310P             | card      | ""                     | npu.model == '310P3'          | 2
            requests.huawei.com/npu                    | gpu       | ""                     | true                          | 0
            limits.huawei.com/Ascend910B4-memory       | card      | ""                     | true                          | 65536
            limits.huawei.com/Ascend910B4-memory       | partition | ""                     | npu.template == 'vir05_1c_8g' | 16384
            requests.huawei.com/Ascend910B4-memory     | share     | cores: 30, memory: 3Gi | true                          | 6144
            limits.huawei.com/Ascend910B4-core         | share     | cores: 30, memory: 3Gi | true                          | 60
            requests.huawei.com/vnpu-number            | card      | ""                     | true                          | 2
            requests.huawei.com/vnpu-cores             | card      | ""                     | true                          | 200
            requests.huawei.com/vnpu-memory.1Gi        | share     | cores: 30, memory: 3Gi | true                          | 6
            requests.huawei.com/npu-core               | card      | ""                     | true                          | 40
            requests.huawei.com/npu-core               | partition | ""                     | npu.template == 'vir05_1c_8g' | 10
            requests.huawei.com/Ascend910-5c.1cpu.8g   | partition | ""                     | true                          | 2
            requests.huawei.com/Ascend910-5c.1cpu.8g   | card      | ""                     | true                          | 0
            """)
    void aLegacyKeyCountsTwoDevicesInItsOwnUnit(
            String key, String deviceClass, String capacities, String condition, long amount) {
        assertThat(calculator(List.of(TestNode.of(4, "910B4")), key)
                        .of(NpuClaim.of(claim("c", ask(deviceClass, 2, capacities, condition))))
                        .get(key))
                .isEqualTo(amount);
    }

    @Test
    void aNegativeAmountCancelsNoOtherRequest() {
        ResourceClaim claim = claimOf(
                "c",
                "requests: [{name: a, exactly: {%s}}, {name: b, exactly: {%s}}]"
                        .formatted(ask("card", 3, "", "true"), ask("share", 1, "cores: -300, memory: 1Gi", "true")));
        assertThat(charge(claim)).isEqualTo(amounts(3, 300, "85Gi"));
    }

    @Test
    void anAllocatedDeviceCountsWhateverItsClassHasBecome() {
        assertThat(charge(allocated(claim("c", "deviceClassName: deleted"), "node-1", "card-0")))
                .isEqualTo(amounts(1, 100, "28Gi"));
        assertThat(charge(allocated(claim("c", "deviceClassName: gpu"), "node-1", "card-9")))
                .as("a chip that is not reported")
                .isEqualTo(amounts(1, 100, "140Gi"));
    }

    @Test
    void aClusterWithNoChipsYetStillChargesCardsAndShares() {
        ClaimUsageCalculator blind = calculator(List.of());

        assertThat(blind.of(NpuClaim.of(claim("c", ask("card", 2, "", "true")))))
                .isEqualTo(amounts(2, 200, "280Gi"));
        assertThat(blind.of(NpuClaim.of(claim("c", ask("share", 1, "cores: 5, memory: 3Gi", "true")))))
                .isEqualTo(amounts(0, 5, "3Gi"));
        assertThat(blind.of(NpuClaim.of(claim("c", "deviceClassName: card, allocationMode: All"))))
                .isEqualTo(amounts(16, 1600, "2240Gi"));
    }
}
