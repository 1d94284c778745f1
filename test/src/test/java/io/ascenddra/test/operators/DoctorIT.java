package io.ascenddra.test.operators;

import static io.ascenddra.test.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import io.ascenddra.test.docs.Example;
import org.junit.jupiter.api.Test;

@OnCluster
class DoctorIT {
    @Test
    void theSmokeTestVerifiesEachLimitAndCleansUp(Namespace test) {
        String command = Example.commandsFor(DoctorIT.class, "docs/cli.md").strip();

        String report = test.cluster()
                .exec("", "sh", "-c", command + " -n " + test.name())
                .succeeded();

        assertThat(report)
                .containsPattern("ok +layout +dynamic")
                .containsPattern("(ok|warn) +scheduler +")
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
