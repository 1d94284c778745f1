package io.ascenddra.test.e2e;

import static io.ascenddra.test.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.test.cluster.Claim;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import io.ascenddra.test.cluster.Pods;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

@OnCluster
class CollisionsIT {
    /** Reproduces the scheduler's race by copying another claim's allocation into a pod's claim. */
    private static void allocateAgain(Cluster cluster, Namespace test, String holder, String pod) {
        KubernetesClient client = cluster.client();
        Pod victim = eventually()
                .until(
                        () -> client.pods()
                                .inNamespace(test.name())
                                .withName(pod)
                                .require(),
                        found -> found.getSpec().getSchedulingGates().isEmpty());
        ResourceClaim claim = claimOf(cluster, test, pod);
        claim.addFinalizer("resource.kubernetes.io/delete-protection");
        claim = client.resource(claim).update();
        claim.setStatus(claimOf(cluster, test, holder)
                .getStatus()
                .edit()
                .withReservedFor(List.of())
                .addNewReservedFor("", pod, "pods", victim.getMetadata().getUid())
                .build());
        client.resource(claim).updateStatus();
        test.tryKubectl(
                        "apiVersion: v1\nkind: Binding\nmetadata: {name: %s}\ntarget: {name: %s}"
                                .formatted(pod, Cluster.NODE),
                        "create",
                        "--filename=-")
                .succeeded();
    }

    private static ResourceClaim claimOf(Cluster cluster, Namespace test, String pod) {
        String name = eventually()
                .until(
                        () -> test.kubectl(
                                "get", "pod", pod, "--output=jsonpath={..resourceClaimStatuses[0].resourceClaimName}"),
                        found -> !found.isEmpty());
        return cluster.client()
                .resources(ResourceClaim.class)
                .inNamespace(test.name())
                .withName(name)
                .require();
    }

    @Test
    void aCardThatIsAllocatedTwiceIsPreparedOnceAndOnlyAPodThatWillBeRecreatedIsEvicted(
            Cluster cluster, Namespace test) {
        test.start("holder", Claim.cards(1));
        String unscheduled = "schedulerName: nobody\n  restartPolicy";
        test.apply(
                Pods.idle("bare", "resourceClaimTemplateName: holder").replace("restartPolicy", unscheduled),
                Pods.deployment("managed", 1, "holder").replace("restartPolicy", unscheduled.replace("\n", "\n    ")));
        String managed = eventually()
                .until(
                        () -> test.podsIn("Pending").stream()
                                .filter(pod -> !pod.equals("bare"))
                                .findFirst(),
                        Optional::isPresent)
                .orElseThrow();

        allocateAgain(cluster, test, "holder", "bare");
        allocateAgain(cluster, test, "holder", managed);
        test.awaitEvent("bare", "is not free", "delete the pod, then create this pod again");
        test.awaitEvent(managed, "cannot be prepared", "the pod was evicted");
        eventually()
                .untilAsserted(() -> assertThat(test.podsIn("Pending"))
                        .hasSize(2)
                        .contains("bare")
                        .doesNotContain(managed));
        assertThat(cluster.report().prepared()).hasSize(1);
    }

    @Test
    void theCardsOfAForceDeletedPodAreReusedOnlyAfterItHasTerminated(Cluster cluster, Namespace test) {
        test.apply(
                Claim.cards(8).asTemplate("all"),
                // As a container's first process the shell ignores TERM, so the cards stay open for the whole grace
                // period.
                Pods.deployment("job", 1, "all")
                        .replace(Pods.IDLE, "npu-burn --seconds 0 --hold & wait")
                        .replace("restartPolicy", "terminationGracePeriodSeconds: 5\n      restartPolicy"));
        String first = eventually()
                .until(() -> test.podsIn("Running"), pods -> !pods.isEmpty())
                .get(0);

        test.awaitAllocation(first);
        test.kubectl("delete", "pod", first, "--force");
        String next = eventually()
                .until(() -> test.podsIn("Running"), pods -> !pods.isEmpty())
                .get(0);
        test.awaitAllocation(next);
        assertThat(test.kubectl("get", "pod", next, "--output=jsonpath={..restartCount}"))
                .isEqualTo("0");
    }
}
