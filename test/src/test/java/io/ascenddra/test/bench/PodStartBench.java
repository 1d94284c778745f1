package io.ascenddra.test.bench;

import io.ascenddra.test.cluster.Claim;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import io.ascenddra.test.cluster.Pods;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

/** Measures what a card adds to a pod's start time. Pods with and without a card alternate, one at a time. */
@OnCluster
class PodStartBench {
    private static final int PODS = 50;

    @Test
    void creationToRunning(Namespace test) {
        Samples plain = new Samples();
        Samples card = new Samples();
        test.apply(Claim.cards(1).asTemplate("card"));
        try (PodTimes times = new PodTimes(test)) {
            for (int i = 0; i < PODS; i++) {
                plain.add(start(
                        test,
                        times,
                        "plain-" + i,
                        Pods.pod("plain-" + i, "containers: [" + Pods.container("main", "", Pods.IDLE) + "]")));
                card.add(start(test, times, "card-" + i, Pods.idle("card-" + i, "resourceClaimTemplateName: card")));
            }
        }
        plain.print("created to Running: no claim (baseline)");
        card.print("with a card");
        Samples.judge("ratio", card.median() / plain.median(), 1.15);
    }

    private static Duration start(Namespace test, PodTimes times, String pod, String manifest) {
        // The kubelet checks its containers once a second. Without this delay, each pod would start at the same phase
        // of
        // that cycle.
        LockSupport.parkNanos(Math.floorMod(pod.hashCode() * 618_033_989L, 1_000_000_000L));
        test.apply(manifest);
        Duration time = times.await(pod, "Running");
        test.delete(pod);
        return time;
    }
}
