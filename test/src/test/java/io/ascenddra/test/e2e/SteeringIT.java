package io.ascenddra.test.e2e;

import static io.ascenddra.test.cluster.Cluster.eventually;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.test.cluster.Claim;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Disruptions;
import io.ascenddra.test.cluster.FakeNodes;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import io.ascenddra.test.cluster.Placements;
import io.ascenddra.test.cluster.Pods;
import io.fabric8.kubernetes.api.model.resource.v1.Device;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSlice;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** On an allocator that needs steering. */
@OnCluster(kubernetes = "1.34")
class SteeringIT {
    @Test
    void theChipThatASelectorNamesIsTheOneThatOpens(Cluster cluster, Namespace test) {
        test.start(
                "picky",
                Claim.exactly("deviceClassName: ascend-share, capacity: {requests: {memory: 1Gi}}, "
                        + Claim.where("npu.index == 5")));

        assertThat(cluster.offered("share")).containsExactly("share-5");
    }

    @Test
    void aShareThatCannotRunDoesNotKeepAPodWithEightCardsPending(Namespace test) {
        test.apply(Pods.unschedulable(Claim.share("memory: 1Gi").withIdlePods("stuck")));
        eventually()
                .untilAsserted(() -> assertThat(test.cluster().offered("share")).isNotEmpty());

        test.start("cards", Claim.cards(8));
        assertThat(test.devicesOf("cards")).hasSize(8);
    }

    @Test
    void aChipThatAKilledLeaderLeftOpenIsClosedByTheNext(Cluster cluster, Namespace test) {
        test.apply(Pods.unschedulable(Claim.share("memory: 4Gi").withIdlePods("never")));
        eventually().untilAsserted(() -> assertThat(cluster.offered("share")).isNotEmpty());

        List<Set<String>> offers = new CopyOnWriteArrayList<>();
        SharedIndexInformer<ResourceSlice> slices = cluster.client()
                .resources(ResourceSlice.class)
                .inform(new ResourceEventHandler<>() {
                    @Override
                    public void onAdd(ResourceSlice slice) {
                        if (Cluster.isSpare(slice)) {
                            return;
                        }
                        offers.add(slice.getSpec().getDevices().stream()
                                .filter(device -> !Cluster.isWithheld(device))
                                .map(Device::getName)
                                .collect(toSet()));
                    }

                    @Override
                    public void onUpdate(ResourceSlice before, ResourceSlice slice) {
                        onAdd(slice);
                    }

                    @Override
                    public void onDelete(ResourceSlice slice, boolean finalStateUnknown) {
                        onAdd(slice);
                    }
                });

        try (slices) {
            new Disruptions(cluster).kill("dra-controller");
            cluster.kubectl("delete", "pods", Disruptions.CONTROLLER, "--namespace=ascend-dra", "--force");
            test.delete("never");
            eventually().untilAsserted(() -> test.apply(Claim.cards(8).withIdlePods("all")));
            test.awaitRunning("all");
        }

        // While a chip is closing, neither its share nor its card is allocatable.
        assertThat(offers.get(0)).anyMatch(device -> device.startsWith("share"));
        for (int i = 1; i < offers.size(); i++) {
            Set<String> before = offers.get(i - 1);
            assertThat(offers.get(i))
                    .noneMatch(device -> device.startsWith("card") && before.contains(device.replace("card", "share")));
        }
    }

    @Test
    void sharesPackAcrossNodesWithoutScores(Cluster cluster, Namespace test) {
        test.apply(Claim.share("cores: 10, memory: 1Gi").asTemplate("share"));
        Placements pods = new Placements(test);
        List<String> names = List.of("a", "b", "c", "d", "e");
        try (FakeNodes nodes = FakeNodes.create(cluster, 3)) {
            names.forEach(name -> pods.submit(name, "share", Map.of()));
            assertThat(names)
                    .flatMap(pods::devicesOf)
                    .containsOnly(nodes.names().get(0) + "/share-0");
            assertThat(cluster.controllerMetrics()).contains("ascend_dra_steered_chips{state=\"open\"} 1");
            pods.clear();
        }
    }
}
