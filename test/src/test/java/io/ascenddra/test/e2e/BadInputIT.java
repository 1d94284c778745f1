package io.ascenddra.test.e2e;

import static io.ascenddra.test.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.test.cluster.Claim;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import org.junit.jupiter.api.Test;

/** What the API server lets one user store must not stop the driver for the others. */
@OnCluster
class BadInputIT {
    private static Claim withForeignParameters(String parameters) {
        return new Claim(
                Claim.cards(1).requests(),
                ", config: [{opaque: {driver: other.example.com, parameters: " + parameters + "}}]");
    }

    @Test
    void oddParametersForAnotherDriverStopNeitherProgram(Cluster cluster, Namespace test) {
        test.apply(
                withForeignParameters("{apiVersion: v1, kind: Pod, spec: x}").withIdlePods("pod-like"),
                withForeignParameters("{apiVersion: 1, kind: {}}").withIdlePods("odd-kind"),
                withForeignParameters("{deep: " + "[".repeat(4000) + "]".repeat(4000) + "}")
                        .withIdlePods("deep"));
        test.awaitRunning("pod-like", "odd-kind", "deep");
        test.start("while-watching", Claim.share("memory: 20Gi"));

        cluster.kubectl(
                "delete", "pods", "--namespace=ascend-dra", "--selector=app.kubernetes.io/component=dra-controller");
        test.start("after-listing", Claim.share("memory: 20Gi"));
        assertThat(cluster.driverLog("dra-controller")).doesNotContain("WARN", "ERROR");
    }

    @Test
    void allIsRefusedForTheClassesThatTheControllerNames(Cluster cluster, Namespace test) {
        // The controller names none on this version, and puts that right each minute.
        eventually().untilAsserted(() -> {
            setClassesWithoutAll(cluster, "ascend-npu,gold");
            String claim =
                    Claim.exactly("deviceClassName: gold, allocationMode: All").asClaim("all");
            assertThat(test.tryKubectl(claim, "create", "--dry-run=server", "--filename=-")
                            .failed())
                    .contains("request npu: allocationMode All crashes");
        });
        test.apply(Claim.exactly("deviceClassName: gpu, allocationMode: All").asClaim("other-driver"));
        setClassesWithoutAll(cluster, "");
    }

    private static void setClassesWithoutAll(Cluster cluster, String classes) {
        cluster.kubectl(
                "patch",
                "configmap",
                "ascend-dra-cluster",
                "--namespace=ascend-dra",
                "--patch",
                "data: {classesWithoutAll: '" + classes + "'}");
    }
}
