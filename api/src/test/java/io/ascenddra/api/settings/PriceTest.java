package io.ascenddra.api.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ascenddra.api.Fixtures;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.usage.BillingKey;
import java.time.LocalDate;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PriceTest {
    private static final List<Price> PRICES = Fixtures.settings("""
            prices:
              - {deviceClass: ascend-npu, from: 2026-01-01, perChipHour: 2}
              - {deviceClass: ascend-npu, model: 910B4, from: 2026-02-01, until: 2026-02-28, perChipHour: 3}
              - {deviceClass: small, policy: elastic, from: 2026-01-01, until: 2026-01-31, perChipHour: 4}
              - {deviceClass: small, policy: fixed-share, from: 2026-01-01, perChipHour: 0.1}
              - {deviceClass: ascend-spare, from: 2026-01-01, perChipHour: 0, perGibHour: 1}
              - {deviceClass: small, policy: spare, from: 2026-01-01, perChipHour: 0.0, perGibHour: 1}
              - {deviceClass: any, from: 2026-01-01, perChipHour: 5}
              - {deviceClass: any, policy: Best-Effort, from: 2026-01-01, perChipHour: 0, perGibHour: 1}
            """).prices();

    @ParameterizedTest
    @CsvSource({
        "ascend-npu, 910B4, '', 2025-12-31, none",
        "ascend-npu, 910B4, '', 2026-01-01, 2",
        "ascend-npu, 910B4, '', 2026-02-28, 3",
        "ascend-npu, 310P3, '', 2026-02-10, 2",
        "ascend-npu, 910B4, '', 2026-03-01, 2",
        "small, 910B4, elastic, 2026-01-31, 4",
        "small, 910B4, elastic, 2026-02-01, none",
        "small, 910B4, fixed-share, 2026-02-01, 0.1",
        "small, 910B4, best-effort, 2026-01-10, none",
        "ascend-spare, 910B4, spare, 2026-01-10, 0",
        "small, 910B4, spare, 2026-01-10, 0.0",
        "any, 910B4, best-effort, 2026-01-10, 0",
        "any, 910B4, spare, 2026-01-10, none",
        "ascend-share, 910B4, elastic, 2026-01-10, none"
    })
    void aPriceAppliesOnlyToItsClassPolicyModelAndDays(
            String type, String model, String policy, LocalDate when, String rate) {
        assertThat(Price.of(new BillingKey("ml", type, model, policy), when, PRICES)
                        .map(price -> price.perChipHour().toString())
                        .orElse("none"))
                .isEqualTo(rate);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "deviceClass: a, from: 2026-01-01 | give perChipHour or perGibHour",
                "deviceClass: a, perGibHour: 1 | prices[0].from: missing; give a date",
                "deviceClass: a, from: 20260101, perGibHour: 1 | expected a date",
                "deviceClass: a, from: 01/02/2026, perGibHour: 1 | expected a date",
                "deviceClass: a, from: 2026-02-30, perGibHour: 1 | expected a date",
                "deviceClass: a, from: 2026-01-01T12:00:00, perGibHour: 1 | expected a date",
                "deviceClass: a, from: 2026-02-01, until: 2026-01-31, perGibHour: 1 | before from",
                "deviceClass: a, from: 2026-01-01, perGibHour: -1 | it must be from 0",
                "deviceClass: a, from: 2026-01-01, perGibHour: '1e-999999999' | 20 decimals at most",
                "deviceClass: a, from: 2026-01-01, perGibHour: '1,5' | expected a number",
                "deviceClass: a, model: 910b4, from: 2026-01-01, perGibHour: 1 | the nearest is 910B4",
                "deviceClass: ascend-share, from: 2026-01-01, perGibHour: 1 | add policy",
                "deviceClass: ascend-npu, policy: elastic, from: 2026-01-01, perGibHour: 1 | only shares have a policy",
                "deviceClass: ascend-spare, from: 2026-01-01, perChipHour: 1 | spare reserves no cores",
                "deviceClass: ascend-spare, policy: best-effort, from: 2026-01-01, perGibHour: 1 | remove policy",
                "deviceClass: ascend-share, policy: spare, from: 2026-01-01, perGibHour: 1 | under deviceClass ascend-spare",
                "deviceClass: a, policy: elastik, from: 2026-01-01, perGibHour: 1 | is not a policy",
                "deviceClass: a, policy: best-effort, from: 2026-01-01, perChipHour: 1 | would never charge",
                "deviceClass: a, from: 2026-01-01, until: 2026-02-01, perGibHour: 1}, {deviceClass: a, from: 2026-02-01, perGibHour: 2 | same days"
            })
    void anInvalidOrAmbiguousPriceIsRefused(String entry, String reason) {
        assertThatThrownBy(() -> Fixtures.settings("prices: [{" + entry + "}]"))
                .isInstanceOf(RefusedException.class)
                .hasMessageContaining(reason);
    }
}
