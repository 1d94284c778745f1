package io.ascenddra.controller.quota;

import static io.ascenddra.controller.TestClaims.CLASSES;
import static io.ascenddra.controller.TestClaims.allocated;
import static io.ascenddra.controller.TestClaims.ask;
import static io.ascenddra.controller.TestClaims.claim;
import static io.ascenddra.controller.TestClaims.claimOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.api.Bytes;
import io.ascenddra.controller.TestNode;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClaimUsageCalculatorTest {
    private static final NodeDevices SITE = TestNode.of(4, "910B4").build();

    private final ClaimUsageCalculator prices =
            new ClaimUsageCalculator(CLASSES, node -> Optional.of(SITE), () -> List.of(SITE));

    private static QuotaAmounts amounts(long cards, long cores, String memory) {
        return QuotaAmounts.of(cards, cores, Bytes.parse(memory));
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "|", quoteCharacter = '"', textBlock = """
            share     | 1 | cores: 1, memory: 1Gi     | true                           | 0 | 1   | 1Gi
            share     | 2 | cores: 30, memory: 1500Mi | true                           | 0 | 60  | 4Gi
            share     | 1 | memory: 8Gi               | true                           | 0 | 0   | 8Gi
            card      | 2 | cores: 1                  | true                           | 2 | 200 | 56Gi
            card      | 1 | ""                        | npu.model == '310P3'           | 1 | 100 | 28Gi
            partition | 1 | ""                        | true                           | 0 | 50  | 14Gi
            partition | 1 | ""                        | npu.template == 'vir05_1c_8g'  | 0 | 25  | 7Gi
            partition | 1 | ""                        | npu.template == 'vir05_1c_8g' ? true : npu.uuid == 'elsewhere' | 0 | 50 | 14Gi
            share     | 1 | memory: '1e1000000002'    | true                           | 0 | 0   | 4194304Gi
            gpu       | 8 | ""                        | true                           | 0 | 0   | 0
            """)
    void aRequestCostsTheMostThatItCouldGet(
            String deviceClass, int count, String capacities, String condition, long cards, long cores, String memory) {
        assertThat(prices.of(claim("c", ask(deviceClass, count, capacities, condition))))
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

        assertThat(prices.of(claim)).isEqualTo(amounts(1, 120, "28Gi"));
    }

    @Test
    void allCostsTheLargestNode() {
        assertThat(prices.of(claim("c", "deviceClassName: card, allocationMode: All")))
                .isEqualTo(amounts(4, 400, "112Gi"));
    }

    @Test
    void onlyAClaimThatEndsWithItsPodFallsToWhatItWasGiven() {
        ResourceClaim lasting = allocated(claim("c", "deviceClassName: partition"), "node-1", "vnpu-0-vir05-1c-8g-0");
        ResourceClaim ofPod = lasting.edit()
                .editMetadata()
                .addNewOwnerReference()
                .withKind("Pod")
                .endOwnerReference()
                .endMetadata()
                .build();

        assertThat(prices.of(lasting)).isEqualTo(amounts(0, 50, "14Gi"));
        assertThat(prices.of(ofPod)).isEqualTo(amounts(0, 25, "7Gi"));
    }

    @Test
    void aClusterWithNoChipsYetStillChargesCardsAndShares() {
        ClaimUsageCalculator blind = new ClaimUsageCalculator(CLASSES, node -> Optional.empty(), List::of);

        assertThat(blind.of(claim("c", ask("card", 2, "", "true")))).isEqualTo(amounts(2, 200, "2Gi"));
        assertThat(blind.of(claim("c", ask("share", 1, "cores: 5, memory: 3Gi", "true"))))
                .isEqualTo(amounts(0, 5, "3Gi"));
    }
}
