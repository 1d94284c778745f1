package io.ascenddra.controller.steering;

import static io.ascenddra.controller.TestClaims.ask;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.allocation.device.DeviceAvailability;
import io.ascenddra.allocation.device.DeviceState;
import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.device.NodeSliceInput;
import io.ascenddra.allocation.request.PodDemand;
import io.ascenddra.controller.TestClaims;
import io.ascenddra.controller.TestNode;
import io.ascenddra.controller.cache.ClusterSnapshot;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SingleChipOfferTest {
    private static final PodDemand ONE_CARD = pod(ask("card", 1, "", "true"));
    private static final PodDemand TWO_CARDS = pod(ask("card", 2, "", "true"));
    private static final PodDemand PINNED = pod(ask("card", 1, "", "npu.index == 0"));

    private final TestNode node = TestNode.of(3, "910B4").on(TestNode.V1_37).linkDown(0);

    private static PodDemand pod(String ask) {
        return podOf("requests: [{name: npu, exactly: {%s}}]".formatted(ask), TestClaims.UNSCHEDULABLE);
    }

    private static PodDemand podOf(String devices, String status) {
        return TestClaims.demand(
                TestClaims.pod("p", "", "", status), TestClaims.claimOf("p", devices), TestClaims.RESOLVER);
    }

    /** The devices that are not withheld, even if they are allocated. */
    private List<String> published(PodDemand... pending) {
        NodeDevices devices = node.build();
        Steering steering = Steering.resuming(Map.of())
                .next(
                        new ClusterSnapshot(
                                devices.layout().features(),
                                List.of(devices),
                                List.of(pending),
                                Set.of("default-scheduler"),
                                Instant.EPOCH,
                                Instant.EPOCH,
                                List.of()),
                        TestClaims.MATCHER,
                        Instant.EPOCH);
        Integer offer = SingleChipOffer.on(devices, List.of(pending), TestClaims.MATCHER)
                .orElse(null);
        return DeviceAvailability.of(new NodeSliceInput(devices, steering.modesOf(devices), Map.of(), false, offer))
                .stream()
                .filter(state -> state.withheld() == null)
                .map(DeviceState::name)
                .map(Object::toString)
                .toList();
    }

    private List<String> cardsAndShares(PodDemand... pending) {
        return published(pending).stream()
                .filter(name -> !name.startsWith("vnpu"))
                .toList();
    }

    @Test
    void untilAPodNeedsTheChipOnlyItsVnpusAreAllocatable() {
        assertThat(cardsAndShares()).containsExactlyInAnyOrder("card-1", "card-2", "share-1", "share-2");
        assertThat(cardsAndShares(ONE_CARD)).isEqualTo(cardsAndShares());
        assertThat(published()).contains("vnpu-0-vir05-1c-8g-0");
    }

    @Test
    void whileItIsOfferedEvenACardThatIsFreedCannotJoinIt() {
        node.allocated("card-1", "card-2");

        assertThat(cardsAndShares(TWO_CARDS, ONE_CARD)).containsExactly("card-0", "share-0");
        assertThat(published(ONE_CARD)).contains("vnpu-1-vir05-1c-8g-0");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "requests: [{name: a, exactly: {deviceClassName: card, count: 2}}]",
                "requests: [{name: a, exactly: {deviceClassName: card, count: 2}}], constraints: [{matchAttribute: npu.ascend-dra.io/linkGroup}]",
                "requests: [{name: a, exactly: {deviceClassName: card}}, {name: b, exactly: {deviceClassName: card}}]",
                "requests: [{name: a, exactly: {deviceClassName: card}}, {name: b, exactly: {deviceClassName: share}}]",
                "requests: [{name: a, exactly: {deviceClassName: share, count: 2}}]"
            })
    void noRequestForSeveralChipsGetsItOffered(String devices) {
        node.allocated("card-2");

        assertThat(cardsAndShares(podOf(devices, TestClaims.UNSCHEDULABLE))).doesNotContain("card-0", "share-0");
    }

    @Test
    void ofTwoChipsWithBrokenLinksOneIsOfferedAtATime() {
        node.linkDown(1).allocated("card-2");
        assertThat(cardsAndShares(ONE_CARD, ONE_CARD)).containsExactly("card-0", "share-0");

        node.allocated("card-0");
        assertThat(cardsAndShares(ONE_CARD)).containsExactly("card-1", "share-1");
    }

    @Test
    void aPodThatNeverStartsOnItDoesNotBlockTheOtherChips() {
        assertThat(cardsAndShares(PINNED)).containsExactly("card-0", "share-0");
        assertThat(cardsAndShares(PINNED, TWO_CARDS))
                .contains("card-1", "card-2")
                .doesNotContain("card-0");
    }

    @Test
    void itIsNotOfferedToAPodThatMayStillFindAnotherNodeOrThatAvoidsIt() {
        node.allocated("card-1", "card-2");

        assertThat(cardsAndShares(
                        podOf("requests: [{name: a, exactly: {deviceClassName: card}}]", ""),
                        pod(ask("card", 1, "", "npu.brokenLink == ''"))))
                .doesNotContain("card-0");
    }

    @Test
    void steeringOpensItForAShareOnlyOnceNoOtherChipFits() {
        PodDemand share = pod(ask("share", 1, "memory: 1Gi", "true"));
        node.on(TestNode.V1_34).allocated("share-0", "card-2");
        assertThat(cardsAndShares(share)).contains("share-1").doesNotContain("share-0");

        node.allocated("card-1");
        assertThat(cardsAndShares(share)).containsExactly("share-0");
    }

    @Test
    void itIsOfferedWithoutTheFeatureGatesToo() {
        node.on(TestNode.GATES_OFF);

        assertThat(published()).containsExactlyInAnyOrder("card-1", "card-2");
        assertThat(published(PINNED)).containsExactly("card-0");
    }
}
