package io.ascenddra.cli.recommend;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.Fixtures;
import io.ascenddra.cli.output.Table;
import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AdvisorTest {
    private static final long GIB = 1L << 30;

    /** Each ran for 100,000 s on a chip of 20Gi. */
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            an idle share gets the least      | 910B4 | share     | elastic     | 50  | 8  | 0    | 0    | 0    | false | elastic 1 1
            whole steps are not rounded up    | 910B4 | share     | elastic     | 50  | 16 | 35   | 10   | 0    | false | elastic 42 12
            headroom alone raises nothing     | 910B4 | share     | elastic     | 50  | 10 | 45   | 9    | 0    | false | elastic 50 10
            use beyond the guarantee does     | 910B4 | share     | elastic     | 30  | 8  | 90   | 9    | 0    | false | elastic 100 11
            best-effort keeps no cores        | 910B4 | share     | best-effort | 0   | 8  | 70   | 2    | 9000 | false | best-effort 0 3
            a capped share is never lowered   | 910B4 | share     | fixed-share | 50  | 8  | 10   | 2    | 5001 | false | fixed-share 50 3
            brief throttling is no cap        | 910B4 | share     | fixed-share | 50  | 8  | 10   | 2    | 4999 | false | fixed-share 12 3
            nor is refused memory lowered     | 910B4 | share     | elastic     | 50  | 8  | 10   | 2    | 0    | true  | elastic 12 8
            the chip limits the headroom      | 910B4 | share     | elastic     | 50  | 19 | 10   | 18.9 | 0    | true  | elastic 12 20
            a mostly idle card is a share     | 910B4 | card      | ''          | 100 | 20 | 41   | 8    | 0    | true  | elastic 50 10
            a busier card stays               | 910B4 | card      | ''          | 100 | 20 | 42   | 1    | 0    | false | card 100 20
            so does one with full memory      | 910B4 | card      | ''          | 100 | 20 | 1    | 18   | 0    | false | card 100 20
            and a model without shares        | new   | card      | ''          | 100 | 20 | 1    | 1    | 0    | false | card 100 20
            a vNPU gets a smaller template    | 310P3 | partition | ''          | 50  | 10 | 5    | 3    | 0    | false | vir02 25 5
            unless its memory needs this one  | 310P3 | partition | ''          | 50  | 10 | 5    | 4.5  | 0    | false | vnpu 50 10
            """)
    void advises(
            String rule,
            String model,
            String type,
            String policy,
            int cores,
            long gib,
            double coresUsed,
            double gibUsed,
            double throttled,
            boolean refused,
            String expected) {
        Observed seen = new Observed(new Observed.Key(new Workload("ml", "pod", "p"), "main", "npu", model));
        seen.bought = new Size(type, policy, "", cores, gib * GIB);
        seen.smallestChip = 20.0 * GIB;
        seen.cores = coresUsed;
        seen.memory = gibUsed * GIB;
        seen.deviceSeconds = 100_000;
        seen.runningSeconds = 100_000;
        seen.throttledSeconds = throttled;
        seen.refused = refused;

        Size size = new Advisor(Fixtures.DEFAULTS.catalog(), Duration.ofDays(7))
                .advise(seen)
                .recommended();

        assertThat(size.kind() + " " + size.cores() + " " + Table.gib((double) size.memory()))
                .as(rule)
                .isEqualTo(expected);
    }
}
