package io.ascenddra.plugin.health;

import static io.ascenddra.hdk.Links.Kind.HCCS;
import static io.ascenddra.hdk.Links.Kind.ROCE;
import static io.ascenddra.hdk.Links.State.DOWN;
import static io.ascenddra.hdk.Links.State.UP;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.Fixtures;
import io.ascenddra.api.node.Chip;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.hdk.Links;
import io.ascenddra.plugin.TestClaim;
import io.ascenddra.plugin.TestNode;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LinkHealthTest {
    private Settings settings = Fixtures.DEFAULTS;
    private ChipHealth health = new ChipHealth(() -> settings.health(), "uuid-0", FaultHistory.empty("uuid-0"));

    @TempDir
    Path folder;

    private String poll(int second, Links.Kind kind, Links.State state, Links.Kind... upElsewhere) {
        health.recordLinks(List.of(new Links.Status(kind, state)), Set.of(upElsewhere), Instant.ofEpochSecond(second));
        Chip chip = health.applyTo(Fixtures.chips(1, "910B4").get(0));
        assertThat(chip.fault()).isNull();
        return chip.brokenLink();
    }

    private void restart() {
        health = new ChipHealth(
                () -> settings.health(), "uuid-0", health.history().orElseThrow());
    }

    @Test
    void aNetworkPortIsBrokenOnlyIfItWasUpAndStaysDown() {
        assertThat(poll(0, ROCE, DOWN, ROCE)).isNull();
        assertThat(poll(100, ROCE, DOWN, ROCE)).isNull();
        poll(141, ROCE, UP);
        poll(201, ROCE, UP);
        restart();
        assertThat(poll(210, ROCE, DOWN)).isNull();
        assertThat(poll(229, ROCE, DOWN)).isNull();
        assertThat(poll(230, ROCE, DOWN)).isEqualTo("its RoCE link is down");
        restart();
        assertThat(poll(231, ROCE, DOWN)).isEqualTo("its RoCE link is down");

        settings = Fixtures.settings("health: {ignoredCodes: ['81078603']}");
        assertThat(poll(232, ROCE, DOWN)).isNull();
        settings = Fixtures.DEFAULTS;
        health.recordClearance("uncabled");
        assertThat(poll(300, ROCE, DOWN)).isNull();
    }

    @Test
    void anUncabledPortThatReadsAsUpJustAfterABootIsNotBroken() {
        poll(0, ROCE, UP);
        health.recordReset();
        poll(100, ROCE, UP);
        poll(159, ROCE, UP);
        poll(160, ROCE, DOWN);

        assertThat(poll(1000, ROCE, DOWN)).isNull();
    }

    @Test
    void aLinkThatComesUpLateAfterEachRebootHasNotDropped() {
        poll(0, ROCE, UP);
        poll(60, ROCE, UP);
        for (int hour = 1; hour <= 5; hour++) {
            restart();
            poll(hour * 3600, ROCE, DOWN);
            assertThat(poll(hour * 3600 + 10, ROCE, UP)).isNull();
        }
    }

    @Test
    void hccsIsBrokenAtOnceIfAnotherChipsIsUpAndRecoversAfterTheRecoveryPeriod() {
        assertThat(poll(0, HCCS, DOWN)).isNull();
        assertThat(poll(1, HCCS, DOWN, HCCS)).isEqualTo("its HCCS link is down");
        health.recordClearance("too early");
        assertThat(poll(2, HCCS, DOWN)).isNotNull();
        assertThat(poll(10, HCCS, UP)).isNotNull();
        assertThat(poll(39, HCCS, UP)).isNotNull();
        assertThat(poll(40, HCCS, UP)).isNull();
    }

    @Test
    void aLinkThatDropsFiveTimesInADayStaysBrokenUntilItIsCleared() {
        poll(-60, ROCE, UP);
        for (int hour : List.of(0, 20, 30, 31, 32, 33)) {
            assertThat(poll(hour * 3600, ROCE, UP)).isNull();
            poll(hour * 3600 + 5, ROCE, DOWN);
            restart();
            poll(hour * 3600 + 10, ROCE, DOWN);
        }
        poll(34 * 3600, ROCE, UP);
        assertThat(poll(500 * 3600, ROCE, UP)).isEqualTo("its RoCE link keeps going down");
        health.recordClearance("new cable");
        assertThat(poll(500 * 3600 + 1, ROCE, UP)).isNull();
    }

    @Test
    void aUbLinkIsBrokenOnlyWithNoPortUpAndAFailedReadingChangesNothing() throws IOException {
        try (TestNode node = new TestNode(folder, "4x950-four")) {
            node.host.run("link --chip 1 --kind ub --state degraded");
            node.host.run("link --chip 2 --kind ub --state down");
            node.monitor().pollLinks(() -> {});
            node.host.run("fail --call dcmiv2_get_ub_port_link_status --code -8005 --times 4");
            node.monitor().pollLinks(() -> {});

            assertThat(node.report().chips())
                    .extracting(Chip::brokenLink)
                    .containsExactly(null, null, "its UB link is down", null);
            assertThat(node.report().summary().healthy()).isEqualTo(4);
        }
    }

    @Test
    void aLinkThatIsDownDuringAResetIsNotBroken() throws IOException {
        try (TestNode node = new TestNode(folder, "2x910B4")) {
            node.host.run("link --chip 1 --kind hccs --state down");
            node.monitor().ignoreWhileResetting(chip -> chip == 1);
            node.monitor().pollLinks(() -> {});

            assertThat(node.monitor().chips()).extracting(Chip::brokenLink).containsOnlyNulls();
        }
    }

    @Test
    void aResetIsNoDropAtEitherEndOfALinkThatComesUpLate() throws IOException {
        try (TestNode node = new TestNode(folder, "4x950-four")) {
            node.monitor().pollLinks(() -> {});
            node.monitor().ignoreWhileResetting(chip -> chip == 1);
            node.monitor().poll();
            node.monitor().ignoreWhileResetting(chip -> false);
            node.host.run("link --chip 0 --kind ub --state down");
            node.host.run("link --chip 1 --kind ub --state down");
            node.monitor().pollLinks(() -> {});
            node.host.run("link --chip 2 --kind ub --state down");
            node.monitor().pollLinks(() -> {});

            assertThat(node.hardware.chips())
                    .map(chip -> new FaultHistoryFile(node.state, chip).read().orElseThrow())
                    .map(history -> history.links().get(0).drops().size())
                    .containsExactly(0, 0, 1, 0);
        }
    }

    @Test
    void thePluginRefusesTheChipOnlyToANewPodWithSeveralChips() throws IOException {
        try (TestNode node = new TestNode(folder, "4x910B4")) {
            TestClaim running = TestClaim.of("running", "card-2", "card-3");
            node.prepare(running);
            node.host.run("link --chip 0 --kind hccs --state down");
            node.host.run("link --chip 3 --kind hccs --state down");
            node.monitor().pollLinks(() -> {});
            String refusal = "chip 0 serves only pods with one chip, because its HCCS link is down";

            node.prepare(running);
            assertThat(node.tryPrepare(TestClaim.of("a", "card-0", "card-1"))).contains(refusal);
            node.prepare(TestClaim.of("a", "card-0"));
            node.unprepare("a");

            node.with(TestClaim.of("b", "card-1"))
                    .withPod(
                            "resourceClaims: [{name: a, resourceClaimName: a}, {name: b, resourceClaimName: b}], "
                                    + "containers: [{name: one, resources: {claims: [{name: a}]}}, {name: two, resources: {claims: [{name: b}]}}]");
            assertThat(node.tryPrepare(TestClaim.share("a", 0, "memory: 1Gi"))).contains(refusal);
            node.prepare(TestClaim.of("a", "vnpu-0-vir05-1c-8g-0"));
        }
    }
}
