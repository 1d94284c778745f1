package io.ascenddra.test.operators;

import static io.ascenddra.test.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import io.ascenddra.test.docs.Example;
import java.util.Map;
import org.junit.jupiter.api.Test;

@OnCluster
class DoctorIT {
    private static final Map<String, String> SCHEDULER_FINDING = Map.of(
            "1.34", "warn +scheduler +in a burst",
            "1.35", "warn +scheduler +.*distinctAttribute",
            "1.36", "ok +scheduler +it gets slower with each share",
            "1.37", "ok +scheduler +after a failed binding");

    @Test
    void theSmokeTestVerifiesEachLimitAndCleansUp(Namespace test) {
        String command =
                Example.commandsFor(DoctorIT.class, "docs/reference/cli.md").strip();

        String report = test.cluster()
                .exec("", "sh", "-c", command + " -n " + test.name())
                .succeeded();

        assertThat(report)
                .containsPattern("ok +layout +dynamic")
                .containsPattern(SCHEDULER_FINDING.get(System.getProperty("kubernetes")))
                .containsPattern("ok +steering +o(n|ff)")
                .containsPattern("ok +smoke card +it ran; it sees 28Gi")
                .containsPattern("ok +smoke partition +it ran; it sees 7Gi")
                .containsPattern("ok +smoke share +it ran; it sees 2Gi")
                .containsPattern("ok +smoke share +a fixed share of 25%");
        eventually()
                .untilAsserted(() -> assertThat(test.kubectl("get", "pods,resourceclaimtemplates"))
                        .isEmpty());
    }
}
