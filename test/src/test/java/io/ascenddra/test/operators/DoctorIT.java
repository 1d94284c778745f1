package io.ascenddra.test.operators;

import static io.ascenddra.test.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import org.junit.jupiter.api.Test;

@OnCluster
class DoctorIT {
    @Test
    void theSmokeTestSeesEachLimitBiteAndLeavesNothing(Namespace test) {
        String report = test.cluster()
                .exec(
                        "",
                        "kubectl",
                        "npu",
                        "doctor",
                        "-n",
                        test.name(),
                        "--smoke",
                        Cluster.NODE,
                        "--image",
                        "ascend-dra/workload:dev")
                .succeeded();

        assertThat(report)
                .containsPattern("ok +layout +dynamic")
                .containsPattern("warn +scheduler +in a burst")
                .containsPattern("ok +smoke card +it ran; it sees 28Gi")
                .containsPattern("ok +smoke partition +it ran; it sees 7Gi")
                .containsPattern("ok +smoke share +it ran; it sees 2Gi")
                .containsPattern("ok +smoke share +a fixed share of 25%");
        eventually()
                .untilAsserted(() -> assertThat(test.kubectl("get", "pods,resourceclaimtemplates"))
                        .isEmpty());
    }
}
