package io.ascenddra.allocation.device;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SchedulerBugTest {
    @ParameterizedTest
    @CsvSource({
        "v1.34.3, true, false",
        "v1.35.0, true, true",
        "v1.35.5-eks-1, true, true",
        "v1.35.6, true, false",
        "v1.35.10, true, false",
        "v1.36.1+k3s1, true, true",
        "v1.36.2, false, false",
        "v1.36.11, false, false",
        "v1.37.0, false, false"
    })
    void eachReleaseHasTheBugsOfItsAllocator(String version, boolean sharesBlockNothing, boolean panicsOnAll) {
        assertThat(SchedulerBug.SHARES_BLOCK_NOTHING.isIn(new KubernetesVersion(version)))
                .isEqualTo(sharesBlockNothing);
        assertThat(SchedulerBug.PANICS_ON_ALL.isIn(new KubernetesVersion(version)))
                .isEqualTo(panicsOnAll);
    }
}
