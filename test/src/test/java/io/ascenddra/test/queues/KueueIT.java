package io.ascenddra.test.queues;

import static io.ascenddra.test.cluster.Cluster.eventually;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.test.cluster.Claim;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import io.ascenddra.test.cluster.Pods;
import java.io.IOException;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

@OnCluster
class KueueIT {
    @Test
    void twoTeamsBorrowAndReclaimEachKindWhileChipsAreSteered(Cluster cluster, Namespace test) throws IOException {
        Kueue kueue = new Kueue(cluster);
        try {
            eventually().untilAsserted(() -> test.kubectl("apply", "--filename=deploy/examples/kueue/teams.yaml"));
            // A pod of another scheduler turns steering on.
            test.apply(
                    Claim.cards(1).asTemplate("other"),
                    Pods.withField(Pods.idle("other", "resourceClaimTemplateName: other"), "schedulerName: absent"));
            eventually().untilAsserted(() -> assertThat(cluster.steering()).startsWith("on"));

            test.kubectl("apply", "--filename=deploy/examples/kueue/borrow.yaml");
            awaitRunning(test, Map.of("vision-cards", 3L, "vision-vnpus", 2L, "vision-shares", 3L));

            // Kueue 0.18 and later admit a claim with selectors only if published devices match it.
            eventually()
                    .untilAsserted(() -> assertThat(cluster.offered("share")).hasSize(8));
            test.kubectl("apply", "--filename=deploy/examples/kueue/reclaim.yaml");
            awaitRunning(test, Map.of("speech-cards", 1L, "speech-vnpus", 1L, "speech-shares", 2L));
            assertThat(test.kubectl("get", "jobs", "--output=jsonpath={.items[?(@.spec.suspend==true)].metadata.name}"))
                    .isEqualTo("vision-cards vision-shares vision-vnpus");
            assertThat(test.kubectl("get", "events")).doesNotContain("NpuPreempted", "NpuCollision");
        } finally {
            test.kubectl("delete", "jobs", "--all", "--cascade=foreground", "--timeout=3m");
            kueue.close();
        }
    }

    private static void awaitRunning(Namespace test, Map<String, Long> podsByJob) {
        eventually()
                .untilAsserted(() -> assertThat(test.podsIn("Running").stream()
                                .collect(groupingBy(pod -> pod.replaceFirst("-[^-]+$", ""), Collectors.counting())))
                        .isEqualTo(podsByJob));
    }
}
