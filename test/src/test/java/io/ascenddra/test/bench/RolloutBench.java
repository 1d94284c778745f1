package io.ascenddra.test.bench;

import io.ascenddra.test.cluster.Claim;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Disruptions;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import io.ascenddra.test.cluster.Pods;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntPredicate;
import org.junit.jupiter.api.Test;

/**
 * From creation to Running for pods that arrive once a second, at rest and during rollouts of the plugin. The kubelet has
 * its default {@code syncFrequency}, so a prepare that failed would cost a minute.
 */
@OnCluster(values = Disruptions.VALUES)
class RolloutBench {
    private static final int ROLLOUTS = 5;
    private static final int BASELINE_PODS = 10;

    @Test
    void podsThatArriveDuringARollout(Cluster cluster, Namespace test) {
        Disruptions node = new Disruptions(cluster);
        cluster.without("kubelet", () -> node.sh("sed -i '/^syncFrequency/s/^/#/' /run/cluster/kubelet.yaml"));
        try {
            test.start("share", Claim.share("memory: 1Gi"));
            Samples atRest = new Samples();
            arrive(test, atRest, count -> count == BASELINE_PODS);
            Samples during = new Samples();
            for (int round = 0; round < ROLLOUTS; round++) {
                CompletableFuture<Void> rollout = CompletableFuture.runAsync(() -> {
                    cluster.kubectl(
                            "rollout", "restart", "daemonset/ascend-dra-kubelet-plugin", "--namespace=ascend-dra");
                    node.awaitPluginRollout();
                });
                arrive(test, during, count -> rollout.isDone());
                rollout.join();
            }
            atRest.print("created to Running: at rest (baseline)");
            during.print("during a rollout");
            Samples.judge("the slowest, ms", during.worst(), 5000);
        } finally {
            cluster.without(
                    "kubelet", () -> node.sh("sed -i 's/^#syncFrequency/syncFrequency/' /run/cluster/kubelet.yaml"));
        }
    }

    private static void arrive(Namespace test, Samples starts, IntPredicate enough) {
        List<String> pods = new ArrayList<>();
        try (PodTimes times = new PodTimes(test)) {
            Cluster.eventually().pollInterval(Duration.ofSeconds(1)).until(() -> {
                String pod = "arrival-" + pods.size();
                test.apply(Pods.idle(pod, "resourceClaimTemplateName: share"));
                pods.add(pod);
                return enough.test(pods.size());
            });
            pods.forEach(pod -> starts.add(times.await(pod, "Running")));
        }
        test.delete(pods.toArray(String[]::new));
    }
}
