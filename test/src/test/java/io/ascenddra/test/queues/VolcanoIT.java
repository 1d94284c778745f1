package io.ascenddra.test.queues;

import static io.ascenddra.test.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.test.cluster.Claim;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import java.io.IOException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs only with {@code test/run --volcano}. */
@OnCluster
class VolcanoIT {
    private static Volcano volcano;

    @BeforeAll
    static void install(Cluster cluster) throws IOException {
        volcano = new Volcano(cluster);
        cluster.kubectl("apply", "--filename=deploy/examples/teams/priorities.yaml");
    }

    @AfterAll
    static void stop() {
        volcano.close();
    }

    @AfterEach
    void deleteJobs(Namespace test) {
        test.kubectl("delete", "vcjob", "--all", "--cascade=foreground", "--timeout=3m");
    }

    @Test
    void theExampleRunsToCompletion(Namespace test) {
        test.kubectl(
                "apply",
                "--filename=deploy/examples/volcano/queue.yaml",
                "--filename=deploy/examples/volcano/gang.yaml");

        eventually().untilAsserted(() -> assertThat(test.podsIn("Succeeded")).hasSize(4));
    }

    @ParameterizedTest
    @ValueSource(strings = {"limits: {huawei.com/Ascend910: 3}", "claims: [{name: npu}]"})
    void aGangWithNoCpuRequestStartsWholeOrNotAtAll(String resources, Namespace test) {
        test.apply(Claim.cards(3).asTemplate("npu"), job("large", "default", 3, 3, resources, ""));
        test.awaitEvent("large", "pod group is not ready", "cannot allocate all claims");
        test.apply(job("small", "default", 2, 2, resources, ""));

        awaitRunning(test, "small-worker-0", "small-worker-1");
    }

    @Test
    void aQueuesLegacyLimitHoldsForTranslatedPodsAndZeroMeansNone(Namespace test) {
        String card = "limits: {huawei.com/Ascend910: 1}";
        test.apply(
                queue("two", "capability: {huawei.com/Ascend910: 2}"),
                queue("none", "capability: {deviceclass/ascend-npu: 0}"));
        test.apply(
                job("gang", "two", 3, 3, card, ""),
                job("barred", "none", 1, 1, card, ""),
                job("six", "two", 1, 6, card, ""));

        test.awaitEvent(
                "gang-worker-0",
                "Queue two limits huawei.com/Ascend910 to 2",
                "the gang's 3 pods need, even when empty");
        test.awaitEvent("barred-worker-0", "Queue none limits deviceclass/ascend-npu to 0");
        eventually()
                .untilAsserted(
                        () -> assertThat(test.podsIn("Running")).hasSize(2).allMatch(pod -> pod.startsWith("six")));
        assertThat(test.cluster().kubectl("npu", "why", "barred-worker-0", "-n", test.name()))
                .contains("Queue none limits");

        test.kubectl("create", "rolebinding", "team", "--clusterrole=edit", "--user=team");
        assertThat(test.cluster()
                        .exec(
                                "",
                                "kubectl",
                                "--as=team",
                                "-n",
                                test.name(),
                                "patch",
                                "pod/barred-worker-0",
                                "--patch=spec: {schedulingGates: null}")
                        .failed())
                .contains("the controller removes the scheduling gate");
        test.kubectl("delete", "vcjob/six");
        test.apply(queue("two", "capability: {huawei.com/Ascend910: 3}"));
        awaitRunning(test, "gang-worker-0", "gang-worker-1", "gang-worker-2");
    }

    @Test
    void volcanoCountsNativeClaimsAndAJobThatCannotRunTakesNoRoom(Namespace test) {
        String claim = "claims: [{name: npu}]";
        test.apply(Claim.cards(1).asTemplate("npu"), queue("native", "capability: {deviceclass/ascend-npu: 2}"));
        test.apply(job("nowhere", "native", 2, 2, claim, "")
                .replace("restartPolicy:", "nodeSelector: {pool: absent}, restartPolicy:"));
        test.awaitEvent("nowhere", "pod group is not ready");

        test.apply(job("three", "native", 1, 3, claim, ""));

        eventually()
                .untilAsserted(
                        () -> assertThat(test.podsIn("Running")).hasSize(2).allMatch(pod -> pod.startsWith("three-")));
        test.podsIn("Pending").stream()
                .filter(pod -> pod.startsWith("three-"))
                .forEach(pod -> test.awaitEvent(pod, "pod group is"));
        assertThat(test.podsIn("Running")).hasSize(2);
    }

    @Test
    void fourSharesGetFourChips(Namespace test) {
        test.apply(job(
                "shares",
                "default",
                1,
                1,
                "limits: {huawei.com/Ascend910B4: 4, huawei.com/Ascend910B4-memory: 4096, huawei.com/Ascend910B4-core: 20}",
                ""));

        awaitRunning(test, "shares-worker-0");
        assertThat(test.devicesOf("shares-worker-0"))
                .hasSize(4)
                .doesNotHaveDuplicates()
                .allMatch(device -> device.startsWith("share-"));
    }

    @Test
    void anUrgentGangPreemptsAWholeGangOfAnotherQueue(Namespace test) {
        String cards = "limits: {huawei.com/Ascend910: 2}";
        test.apply(queue("batch", ""), job("low", "batch", 4, 4, cards, ""));
        awaitRunning(test, "low-worker-0", "low-worker-1", "low-worker-2", "low-worker-3");

        test.apply(job("high", "default", 2, 2, cards, "priorityClassName: urgent, "));

        awaitRunning(test, "high-worker-0", "high-worker-1");
        IntStream.range(0, 4).forEach(n -> test.awaitEvent("low-worker-" + n, "preempted by pod"));
    }

    @Test
    void aGangBorrowsIdleChipsAndDoesNotKeepAGangOfCardsWaiting(Namespace test) {
        test.apply(
                Claim.exactly("deviceClassName: ascend-spare, capacity: {requests: {memory: 20Gi}}")
                        .asTemplate("npu"),
                job("batch", "default", 2, 2, "claims: [{name: npu}]", ""));
        awaitRunning(test, "batch-worker-0", "batch-worker-1");
        assertThat(test.devicesOf("batch-worker-0")).doesNotContainAnyElementsOf(test.devicesOf("batch-worker-1"));

        test.apply(job("cards", "default", 2, 2, "limits: {huawei.com/Ascend910: 4}", ""));

        awaitRunning(test, "cards-worker-0", "cards-worker-1");
        test.awaitEvent("batch-worker-0", "allocated as a card");

        test.kubectl("delete", "vcjob/cards");
        awaitRunning(test, "batch-worker-0", "batch-worker-1");
    }

    private static void awaitRunning(Namespace test, String... pods) {
        eventually().untilAsserted(() -> assertThat(test.podsIn("Running")).containsExactly(pods));
    }

    private static String queue(String name, String spec) {
        return "apiVersion: scheduling.volcano.sh/v1beta1\nkind: Queue\nmetadata: {name: %s}\nspec: {parent: root, weight: 1, %s}"
                .formatted(name, spec);
    }

    private static String job(
            String name, String queue, int minAvailable, int replicas, String resources, String priority) {
        return """
                apiVersion: batch.volcano.sh/v1alpha1
                kind: Job
                metadata: {name: %1$s}
                spec: {%6$s schedulerName: volcano, queue: %2$s, minAvailable: %3$d, maxRetry: 9, tasks: [{name: worker, replicas: %4$d, template: {
                  metadata: {annotations: {huawei.com/vnpu-mode: hami-core}},
                  spec: {%6$s restartPolicy: Never, terminationGracePeriodSeconds: 1, resourceClaims: [%7$s],
                    containers: [{name: main, image: "ascend-dra/workload:dev", command: [sleep, "600"], resources: {%5$s}}]}}}]}
                """.formatted(
                        name,
                        queue,
                        minAvailable,
                        replicas,
                        resources,
                        priority,
                        resources.startsWith("claims") ? "{name: npu, resourceClaimTemplateName: npu}" : "");
    }
}
