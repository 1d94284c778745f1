package io.ascenddra.test.queues;

import static io.ascenddra.test.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.test.cluster.Claim;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import io.ascenddra.test.cluster.Pods;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The rules are tested in the controller's unit tests. These are about the real scheduler, API server and kubelet. */
@OnCluster
class PriorityIT {
    @BeforeAll
    static void addClasses(Cluster cluster) {
        cluster.kubectl("apply", "--filename=deploy/examples/teams/priorities.yaml");
    }

    @Test
    void aWholeNodeJobGetsTheChipsThatComeFreeAcrossAChangeOfLeader(Cluster cluster, Namespace test) {
        test.start("holder", Claim.cards(7));
        test.apply(Claim.cards(8).asTemplate("big"), pod("big", "patient"));
        test.awaitEvent("big", "of node-1 are reserved for pod " + test.name() + "/big");
        eventually().untilAsserted(() -> assertThat(cluster.offered("card")).isEmpty());
        test.apply(Claim.cards(1).withIdlePods("later"));
        assertThat(cluster.kubectl("npu", "top")).contains("reserved for " + test.name() + "/big");

        cluster.scaleController(0);
        try {
            test.delete("holder");
        } finally {
            cluster.scaleController(1);
        }

        test.awaitRunning("big");
        assertThat(test.podsIn("Pending")).containsExactly("later");
        awaitNothingReserved(cluster);
    }

    @Test
    void anUrgentCardTakesTheChipOfTheSharesThatNoBudgetProtects(Cluster cluster, Namespace test) {
        test.start("guarded", Claim.cards(7));
        test.kubectl("label", "pod/guarded", "app=guarded");
        test.apply("""
                apiVersion: policy/v1
                kind: PodDisruptionBudget
                metadata: {name: guarded}
                spec: {minAvailable: 1, selector: {matchLabels: {app: guarded}}}
                """);

        test.apply(Claim.share("memory: 1Gi").asTemplate("serve"), Pods.deployment("serve", 2, "serve"));
        eventually().untilAsserted(() -> assertThat(test.podsIn("Running")).hasSize(3));
        String victim = test.podsIn("Running").get(1);

        double evicted = preemptions(cluster);
        test.apply(Claim.cards(1).asTemplate("urgent"), pod("urgent", "urgent"));

        eventually().untilAsserted(() -> assertThat(test.podsIn("Running")).containsExactly("guarded", "urgent"));
        test.awaitEvent("urgent", "which preempts", victim);
        test.awaitEvent(victim, "preempted by pod " + test.name() + "/urgent");
        assertThat(preemptions(cluster)).isEqualTo(evicted + 2);
        awaitNothingReserved(cluster);
    }

    @Test
    void afterAScaleDownAShareMovesToFreeAChip(Cluster cluster, Namespace test) {
        test.start("cards", Claim.cards(6));
        test.apply(Claim.share("cores: 30, memory: 1Gi").asTemplate("serve"), Pods.deployment("serve", 1, "serve"));
        eventually().untilAsserted(() -> assertThat(test.podsIn("Running")).hasSize(2));
        test.start("filler", Claim.share("cores: 70, memory: 1Gi"));
        test.apply(Claim.cards(1).asTemplate("card"), Pods.deployment("serve", 2, "serve"));
        eventually().untilAsserted(() -> assertThat(test.podsIn("Running")).hasSize(4));
        test.apply(pod("card", ""));
        test.delete("filler");

        eventually()
                .untilAsserted(
                        () -> assertThat(test.podsIn("Running")).hasSize(4).contains("card"));
        assertThat(test.kubectl("get", "events", "--field-selector=reason=NpuMoved", "--output=name")
                        .lines())
                .hasSize(1);
        awaitNothingReserved(cluster);
    }

    private static double preemptions(Cluster cluster) {
        return Double.parseDouble(cluster.controllerMetrics()
                .replaceFirst("(?s).*ascend_dra_evictions_total.cause=.preemption.. (\\S+).*", "$1"));
    }

    private static void awaitNothingReserved(Cluster cluster) {
        eventually().untilAsserted(() -> {
            assertThat(cluster.kubectl("get", "resourceslices", "--output=json"))
                    .doesNotContain("Reserved");
            assertThat(cluster.kubectl("get", "nodes", "--output=jsonpath={..taints}"))
                    .isEmpty();
        });
    }

    /** With a claim from the template of its name. */
    private static String pod(String name, String priority) {
        return Pods.withField(
                Pods.idle(name, "resourceClaimTemplateName: " + name), "priorityClassName: '" + priority + "'");
    }
}
