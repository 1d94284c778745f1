package io.ascenddra.test.e2e;

import static io.ascenddra.test.cluster.Cluster.eventually;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.test.cluster.Claim;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Disruptions;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import io.fabric8.kubernetes.api.model.coordination.v1.LeaseSpec;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Drops the API server's packets, inside the cluster's own network namespace, as a loss of power does. */
@OnCluster(values = Disruptions.VALUES)
class SilentApiServerIT {
    private static final String RESTORE = "while ip rule delete priority 100 2>/dev/null; do :; done";

    @Test
    void bothProgramsReplaceConnectionsAndWatchesThatHaveGoneSilent(Cluster cluster, Namespace test) {
        Disruptions node = new Disruptions(cluster);
        try {
            for (String program : List.of(Disruptions.PLUGIN, Disruptions.CONTROLLER)) {
                String pod = podField(cluster, program, "status.podIP");
                List<String> ports = node.sh("ss -Htn state established sport = :443 dst " + pod)
                        .lines()
                        .map(line -> line.strip().replaceFirst(".*:", ""))
                        .toList();
                assertThat(ports).isNotEmpty();
                node.sh(ports.stream()
                        .map(port -> "ip rule add priority 100 to %s dport %s blackhole".formatted(pod, port))
                        .collect(joining(" && ")));
            }
            String instances = cluster.controllerInstances();

            // A share needs the controller's watches and writes, and the plugin's reads.
            eventually()
                    .untilAsserted(() -> test.tryApply(
                                    Claim.share("cores: 10, memory: 1Gi").withIdlePods("share"))
                            .succeeded());

            test.awaitRunning("share");
            assertThat(cluster.controllerInstances()).isEqualTo(instances);
        } finally {
            node.sh(RESTORE);
        }
    }

    @Test
    void aLeaderThatIsCutOffEndsBeforeItsLeaseDoes(Cluster cluster) {
        Disruptions node = new Disruptions(cluster);
        String ended = "status.containerStatuses[0].lastState.terminated.finishedAt";
        String before = podField(cluster, Disruptions.CONTROLLER, ended);
        eventually()
                .until(() -> cluster.driverLog("dra-controller")
                        .contains("the leader is " + podField(cluster, Disruptions.CONTROLLER, "metadata.name")));
        try {
            node.sh("ip rule add priority 100 to %s sport 443 blackhole"
                    .formatted(podField(cluster, Disruptions.CONTROLLER, "status.podIP")));

            eventually()
                    .until(() ->
                            !podField(cluster, Disruptions.CONTROLLER, ended).equals(before));

            LeaseSpec lease = cluster.client()
                    .leases()
                    .inNamespace("ascend-dra")
                    .withName("ascend-dra-controller")
                    .get()
                    .getSpec();
            assertThat(Instant.parse(podField(cluster, Disruptions.CONTROLLER, ended)))
                    .isBefore(lease.getRenewTime().toInstant().plusSeconds(lease.getLeaseDurationSeconds()));
        } finally {
            node.sh(RESTORE);
            cluster.scaleController(1);
        }
    }

    private static String podField(Cluster cluster, String program, String field) {
        return cluster.kubectl(
                "get", "pods", "--namespace=ascend-dra", program, "--output=jsonpath={.items[0]." + field + "}");
    }
}
