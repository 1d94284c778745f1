package io.ascenddra.test.e2e;

import static io.ascenddra.test.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.test.cluster.BurnEvents;
import io.ascenddra.test.cluster.Claim;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Disruptions;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import io.ascenddra.test.cluster.Pods;
import io.ascenddra.test.docs.Guide;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

@OnCluster
class LendingIT {
    private static String burning(String pod, Claim claim, String options) {
        return claim.withIdlePods(pod).replace(Pods.IDLE, "exec npu-burn --seconds 0 " + options);
    }

    private static Claim onChip(int chip, String fields) {
        return Claim.exactly(fields + ", " + Claim.where("npu.index == " + chip));
    }

    @Test
    void anOwnerGetsItsMemoryWithoutThePluginAndTheJobOfTheGuideRunsAgain(Cluster cluster, Namespace test) {
        test.apply(
                burning(
                        "serve",
                        onChip(0, "deviceClassName: ascend-share, capacity: {requests: {cores: 30, memory: 28Gi}}"),
                        "--alloc 2Gi --hold --peak 24Gi --peak-seconds 600"),
                Claim.exactly("deviceClassName: ascend-npu, count: 7, " + Claim.where("npu.index > 0"))
                        .withIdlePods("cards"));
        test.awaitRunning("serve", "cards");
        test.apply(Guide.read("lending", "LendingIT").manifests("ResourceClaimTemplate", "Job"));
        try {
            String borrower = eventually()
                    .until(() -> jobPods(test, "Running"), pods -> pods.size() == 1)
                    .get(0);
            assertThat(test.devicesOf(borrower)).containsExactly("spare-0");
            eventually()
                    .untilAsserted(() -> assertThat(BurnEvents.in(test.kubectl("logs", borrower), "progress"))
                            .isNotEmpty());

            new Disruptions(cluster).whileStopped("kubelet-plugin", () -> {
                test.sh("serve", "kill -USR1 1").succeeded();
                List<JsonNode> peaks = eventually()
                        .until(() -> BurnEvents.in(test.kubectl("logs", "serve"), "peak"), found -> !found.isEmpty());
                assertThat(peaks.get(0).path("error").asInt()).isZero();
                String log = test.kubectl("logs", borrower);
                assertThat(BurnEvents.in(log, "sigterm")).hasSize(1);
                assertThat(BurnEvents.in(log, "exit")).hasSize(1);
            });

            test.awaitEvent(borrower, "an owner of the chip needs its memory");
            eventually()
                    .untilAsserted(() -> assertThat(test.kubectl("get", "pods", "--output=name"))
                            .doesNotContain(borrower));
            test.delete("cards");
            eventually()
                    .untilAsserted(() -> assertThat(jobPods(test, "Running")).hasSize(1));
        } finally {
            test.kubectl("delete", "job", "batch", "--cascade=foreground");
        }
    }

    private static List<String> jobPods(Namespace test, String phase) {
        return test.podsIn(phase).stream()
                .filter(pod -> pod.startsWith("batch-"))
                .toList();
    }

    @Test
    void aShareEndsOnlyTheYoungestOfTheLowestPriorityUnlessItDoesNotLend(Cluster cluster, Namespace test) {
        cluster.kubectl("apply", "--filename=deploy/examples/teams/priorities.yaml");
        String share = "deviceClassName: ascend-share, capacity: {requests: {cores: 30, memory: %dGi}}";
        Claim spare = onChip(0, "deviceClassName: ascend-spare, capacity: {requests: {memory: 6Gi}}");
        test.start("old", spare);
        test.start("young", spare);
        test.apply(Pods.withField(spare.withIdlePods("urgent"), "priorityClassName: urgent"));
        test.awaitRunning("urgent");

        test.start("owner", onChip(0, share.formatted(12)));

        test.awaitEvent("young", "a new share needs the room");
        awaitPods(test, "old", "owner", "urgent");

        test.start("alone", onChip(0, share.formatted(1)).configured("kind: ShareConfig, lend: false"));

        awaitPods(test, "alone", "owner");
    }

    private static void awaitPods(Namespace test, String... pods) {
        eventually()
                .untilAsserted(
                        () -> assertThat(test.kubectl("get", "pods", "--output=jsonpath={.items[*].metadata.name}"))
                                .isEqualTo(String.join(" ", pods)));
    }

    @Test
    void aCardAVnpuAndAResetGoAheadWhereBorrowersHangOrIgnoreSigterm(Cluster cluster, Namespace test) {
        String spare = "deviceClassName: ascend-spare, capacity: {requests: {memory: 8Gi}}";
        test.apply(
                burning("deaf", onChip(0, spare), "--alloc 4Gi --forever --ignore-term")
                        .replace("Never", "Always"),
                onChip(1, spare).withIdlePods("stopped"),
                burning("spared", onChip(2, spare), "--alloc 4Gi --hold"));
        test.awaitRunning("deaf", "stopped", "spared");
        test.awaitAllocation("deaf");
        test.awaitAllocation("spared");
        test.sh(
                        "stopped",
                        "npu-burn --seconds 0 --alloc 4Gi --hold >/dev/shm/log 2>&1 & until test -s /dev/shm/log; do sleep 0.1; done; kill -STOP $!")
                .succeeded();

        test.apply(
                onChip(0, "deviceClassName: ascend-npu").withIdlePods("card"),
                onChip(1, "deviceClassName: ascend-vnpu").withIdlePods("vnpu"));

        test.awaitRunning("card", "vnpu");
        assertThat(test.burn("card", "--alloc 27Gi").error()).isZero();
        assertThat(test.burn("vnpu", "--alloc 1Gi").error()).isZero();
        test.awaitEvent("deaf", "allocated as a card");
        test.awaitEvent("stopped", "allocated to a vNPU");
        awaitPods(test, "card", "spared", "vnpu");
        assertThat(test.kubectl("get", "events", "--output=jsonpath={.items[*].reason}"))
                .doesNotContain("FailedPrepareDynamicResources");

        test.delete("card", "vnpu");
        eventually()
                .untilAsserted(() -> assertThat(test.kubectl(
                                "get", "resourceclaims", "--output=jsonpath={..allocation.devices.results[*].device}"))
                        .isEqualToIgnoringWhitespace("spare-2"));
        cluster.exec("", "kubectl", "npu", "reset", Cluster.NODE, "--chip=0").succeeded();
        test.awaitEvent("spared", "the chip is being reset");
        new Disruptions(cluster).awaitCards(8);
    }
}
