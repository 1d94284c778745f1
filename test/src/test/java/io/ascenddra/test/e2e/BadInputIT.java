package io.ascenddra.test.e2e;

import static io.ascenddra.test.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.Serialization;
import io.ascenddra.test.cluster.Claim;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Command;
import io.ascenddra.test.cluster.Disruptions;
import io.ascenddra.test.cluster.FakeNodes;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import io.ascenddra.test.cluster.Pods;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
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
        Function<String, Command> askForAll = deviceClass -> test.tryKubectl(
                Claim.exactly("deviceClassName: " + deviceClass + ", allocationMode: All")
                        .asClaim("all"),
                "create",
                "--dry-run=server",
                "--filename=-");
        // The controller names none on this version, and would undo the change at once.
        cluster.scaleController(0);
        try {
            eventually().untilAsserted(() -> {
                setClassesWithoutAll(cluster, "ascend-npu,gold");
                assertThat(askForAll.apply("gold").failed()).contains("request npu: allocationMode All crashes");
            });
            askForAll.apply("gpu").succeeded();
        } finally {
            cluster.scaleController(1);
        }
        eventually().untilAsserted(() -> askForAll.apply("gold").succeeded());
    }

    @Test
    void anEmptyClaimAndCostlySelectorsHoldUpNoOtherPod(Cluster cluster, Namespace test) {
        String instances = cluster.controllerInstances();
        String share = "deviceClassName: ascend-share, capacity: {requests: {memory: 1Gi}}, ";
        String doubling = "s30 != ''";
        for (int i = 30; i > 0; i--) {
            doubling = "cel.bind(s%d, s%d + s%<d, %s)".formatted(i, i - 1, doubling);
        }
        String owned = Claim.exactly(share + Claim.where("cel.bind(s0, 'aaaa', " + doubling + ")"))
                .asClaim("doubling")
                .replace(
                        "{name: doubling}",
                        "{name: doubling, ownerReferences: [{apiVersion: v1, kind: Pod, name: any, uid: any}]}");

        test.apply(
                "apiVersion: resource.k8s.io/v1\nkind: ResourceClaim\nmetadata: {name: empty}\nspec: {devices: {}}",
                Pods.unschedulable(Pods.idle("names-empty", "resourceClaimName: empty")));
        assertThat(test.tryApply(Claim.exactly(share + Claim.where("npu.type.matches('(?i)[a-ᲀ]')"))
                                .asClaim("pattern"))
                        .failed())
                .contains("a selector is too costly");
        assertThat(test.tryKubectl(owned, "create", "--dry-run=server", "--filename=-")
                        .failed())
                .contains("too complex");
        test.start("has", Claim.exactly(share + Claim.where("has(npu.model)")));

        assertThat(cluster.controllerInstances()).isEqualTo(instances);
    }

    @Test
    void anotherDriversLargeClaimsFitTheControllersDefaultMemoryLimit(Cluster cluster, Namespace test) {
        String config = "{opaque: {driver: gpu.example.com, parameters: {a: [" + "{},".repeat(3300) + "{}]}}}";
        Claim large = new Claim(
                List.of("{name: gpu, exactly: {deviceClassName: gpu.example.com}}"),
                ", config: " + Collections.nCopies(32, config));
        ResourceClaim claim = Serialization.create().unmarshal(large.asClaim("large"), ResourceClaim.class);
        String instances = cluster.controllerInstances();
        for (int i = 0; i < 50; i++) {
            claim.getMetadata().setName("large-" + i);
            cluster.client()
                    .raw("/apis/resource.k8s.io/v1/namespaces/%s/resourceclaims".formatted(test.name()), "POST", claim);
        }

        test.start("while-watching", Claim.share("memory: 20Gi"));
        assertThat(cluster.controllerInstances()).isEqualTo(instances);
        cluster.kubectl("delete", "pods", "--namespace=ascend-dra", Disruptions.CONTROLLER);
        test.start("after-listing", Claim.share("memory: 20Gi"));
        assertThat(cluster.controllerInstances()).endsWith(" 0");
    }

    @Test
    void podsThatCanNeverRunOpenNoChip(Cluster cluster, Namespace test) {
        Claim everyChip = Claim.exactly("deviceClassName: ascend-share, count: 8, capacity: {requests: {memory: 1Gi}}");
        test.apply(
                Pods.withField(everyChip.withIdlePods("no-scheduler"), "schedulerName: absent"),
                everyChip.withIdlePods("no-node").replace("resources: {", "resources: {requests: {cpu: 1000}, "));
        eventually()
                .untilAsserted(() -> assertThat(cluster.driverLog("dra-controller"))
                        .contains("/no-node: chose no chip: NO_ELIGIBLE_NODE"));

        test.start("cards", Claim.cards(8));
        assertThat(cluster.driverLog("dra-controller")).doesNotContain("for pod " + test.name() + "/");
    }

    @Test
    void anNpuNodeThatCannotBeUsedIsSkippedWithAnEventAndAMetric(Cluster cluster, Namespace test) {
        String instances = cluster.controllerInstances();
        try (FakeNodes nodes = FakeNodes.create(cluster, 1)) {
            String node = nodes.names().get(0);
            cluster.kubectl(
                    "patch",
                    "npunode",
                    node,
                    "--type=json",
                    "--patch=[{op: replace, path: /status/chips/1/index, value: 0}]");

            new Namespace(cluster, "default").awaitEvent(node, "two chips have the same index");
            assertThat(cluster.controllerMetrics()).contains("ascend_dra_skipped_objects_total{kind=\"NpuNode\"}");
            test.start("beside", Claim.share("memory: 1Gi"));
            assertThat(cluster.controllerInstances()).isEqualTo(instances);
        } finally {
            // Other tests read the log of a controller that has seen nothing wrong.
            cluster.kubectl("delete", "pods", "--namespace=ascend-dra", Disruptions.CONTROLLER);
            cluster.scaleController(1);
        }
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
