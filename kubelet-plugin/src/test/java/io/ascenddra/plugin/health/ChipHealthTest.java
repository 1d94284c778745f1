package io.ascenddra.plugin.health;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ascenddra.api.Fixtures;
import io.ascenddra.api.node.Chip;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.hdk.Hdk;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChipHealthTest {
    private Settings settings = Fixtures.DEFAULTS;
    private final ChipHealth health = new ChipHealth(() -> settings.health(), "uuid-0", FaultHistory.empty("uuid-0"));

    private Chip poll(int second, Hdk.Health level, Integer... codes) {
        health.recordPoll(level, List.of(codes), Instant.ofEpochSecond(second));
        return health.applyTo(Fixtures.chips(1, "910B4", 1).get(0));
    }

    @ParameterizedTest
    @CsvSource({
        "80E21007, MAJOR, false, false", "81A3880C, MAJOR, false, false", "8118043C, MINOR, true, false",
                "80C98008, MINOR, true, true",
        "8C204E00, MAJOR, true, true", "8C0E4E00, MAJOR, true, true", "40F84E00, CRITICAL, true, true",
                "80E3A201, NORMAL, true, true",
        "12345678, MINOR, false, false", "12345678, MAJOR, true, true"
    })
    void aListedCodeUsesItsFaultClassAndAnUnlistedOneItsAlarmLevel(
            String code, Hdk.Health level, boolean withheld, boolean broken) {
        Chip chip = poll(0, level, Integer.parseUnsignedInt(code, 16));
        assertThat(chip.fault() != null && chip.fault().contains(code)).isEqualTo(withheld);
        assertThat(chip.brokenSince() != null).isEqualTo(broken);
    }

    @Test
    void theWorstCodeIsNamedAndAnAlarmWithoutACodeCounts() {
        assertThat(poll(0, Hdk.Health.CRITICAL, 0x80E3A201, 0x8C204E00, 0x80E21007)
                        .fault())
                .contains("80E3A201");
        assertThat(poll(1, Hdk.Health.MAJOR).fault()).contains("alarm");
        assertThat(poll(2, Hdk.Health.ABSENT))
                .extracting("fault", "brokenSince")
                .containsExactly("the chip is gone", "1970-01-01T00:00:00Z");
    }

    @Test
    void anUnlistedMinorCodeDoesNotInheritAnotherCodesMajorAlarm() {
        health.recordEvent(new Hdk.Fault(0, 0x12345678, false), Instant.EPOCH);

        assertThat(poll(0, Hdk.Health.MAJOR, 0x12345678, 0x80E21007).fault()).isNull();
        assertThat(poll(1, Hdk.Health.MAJOR, 0x12345678).fault()).contains("12345678");
    }

    @Test
    void aChipRecoversOnlyAfterBeingHealthyForTheRecoveryPeriod() {
        poll(0, Hdk.Health.MAJOR, 0x8C204E00);
        assertThat(poll(20, Hdk.Health.NORMAL).fault()).isNotNull();
        poll(25, Hdk.Health.MAJOR, 0x8C204E00);
        assertThat(poll(54, Hdk.Health.NORMAL).fault()).isNotNull();
        assertThat(poll(55, Hdk.Health.NORMAL).fault()).isNull();
    }

    @ParameterizedTest
    @CsvSource({"80E01801, 2", "80C98008, 2", "8C0E4E00, 3", "12345678, 3", "8C204E00, 0", "80E21007, 0"})
    void eachCodeIsolatesAtItsLimitAndAFaultThatIsBothAnnouncedAndPolledCountsOnce(String name, int limit) {
        int code = Integer.parseUnsignedInt(name, 16);
        for (int time = 1; time <= 5; time++) {
            health.recordEvent(new Hdk.Fault(0, code, true), Instant.ofEpochSecond(100L * time));
            poll(100 * time, Hdk.Health.MAJOR, code);
            poll(100 * time + 1, Hdk.Health.MAJOR, code);

            assertThat(poll(100 * time + 50, Hdk.Health.NORMAL).fault() != null).isEqualTo(limit > 0 && time >= limit);
        }
    }

    @Test
    void aFaultThatRecursThreeTimesInADayKeepsTheChipWithheldUntilItIsIgnored() {
        for (int hour : List.of(0, 20, 30, 40)) {
            assertThat(poll(hour * 3600, Hdk.Health.NORMAL).fault()).isNull();
            health.recordEvent(new Hdk.Fault(0, 0x80E18005, true), Instant.ofEpochSecond(hour * 3600L));
        }
        assertThat(poll(500 * 3600, Hdk.Health.NORMAL).fault()).contains("keeps coming");

        settings = Fixtures.settings("health: {ignoredCodes: ['80E18005'], recoverySeconds: 1}");
        assertThat(poll(500 * 3600 + 1, Hdk.Health.NORMAL).fault()).isNull();
    }

    @Test
    void anIgnoredCodeLeavesTheChipHealthy() {
        settings = Fixtures.settings("health: {ignoredCodes: ['0x80e3a201']}");
        assertThat(poll(0, Hdk.Health.CRITICAL, 0x80E3A201).fault()).isNull();
        assertThatThrownBy(() -> Fixtures.settings("health: {ignoredCodes: [link]}"))
                .hasMessageContaining("8 hexadecimal digits");
    }
}
