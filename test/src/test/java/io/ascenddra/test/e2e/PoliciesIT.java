package io.ascenddra.test.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.test.cluster.Burn;
import io.ascenddra.test.cluster.Claim;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import org.junit.jupiter.api.Test;

/** Caps and orderings with wide margins, since the machine may be busy. The benchmark measures accuracy. */
@OnCluster
class PoliciesIT {
    /** With long kernels, a slow host is least likely to leave the chip idle. */
    private static final String BURN = "npu-burn --kernel-us 20000 --seconds ";

    @Test
    void aFixedShareKeepsToItsCapWhileTheOtherPoliciesUseAnIdleChip(Namespace test) {
        start(test, "fixed", "cores: 10,", "fixed-share");
        start(test, "elastic", "cores: 10,", "elastic");
        start(test, "spare", "", "best-effort");

        assertThat(busy(test, "fixed")).isBetween(0.03, 0.13);
        assertThat(busy(test, "elastic")).isGreaterThan(0.4);
        assertThat(busy(test, "spare")).isGreaterThan(0.4);
    }

    @Test
    void bestEffortGetsOnlyTheTimeThatGuaranteedSharesLeave(Namespace test) {
        start(test, "elastic", "cores: 90,", "elastic");
        start(test, "spare", "", "best-effort");

        // Without the shim, each would get half.
        saturate(test, "elastic");
        double spare = busy(test, "spare");
        saturate(test, "spare");
        test.sh("elastic", "kill $(cat /dev/shm/burning)").succeeded();

        assertThat(spare).isBetween(0.005, 0.25);
        assertThat(busy(test, "elastic")).isGreaterThan(2 * spare).isGreaterThan(0.55);
    }

    private static void start(Namespace test, String pod, String cores, String policy) {
        test.start(pod, Claim.share(cores + " memory: 1Gi").configured("kind: ShareConfig, policy: " + policy));
        assertThat(test.podsIn("Running"))
                .allMatch(other -> test.devicesOf(other).equals(test.devicesOf(pod)));
    }

    private static void saturate(Namespace test, String pod) {
        test.sh(pod, BURN + "600 >/dev/null 2>&1 & echo $! >/dev/shm/burning").succeeded();
    }

    private static double busy(Namespace test, String pod) {
        return Burn.parse(test.sh(pod, BURN + 4).succeeded()).busy();
    }
}
