package io.ascenddra.test.cluster;

import static io.ascenddra.test.cluster.Cluster.eventually;
import static java.util.stream.Collectors.toSet;

import io.ascenddra.api.Driver;
import io.ascenddra.api.node.NodeReport;
import io.ascenddra.api.node.NpuNode;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaimStatus;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSlice;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * Nodes that exist only as API objects: a Node, and an NpuNode with the real node's chips. The controller and the
 * scheduler treat them like any other. Their pods are bound and their claims allocated, but nothing runs or is prepared.
 * They report no offer, so their spare devices are withheld.
 */
public final class FakeNodes implements AutoCloseable {
    public static final String DUMMY = "dummy";

    private static final String LABEL = "fake";

    private final Cluster cluster;
    private final KubernetesClient client;
    private final NodeReport idle;
    private final List<String> names = new ArrayList<>();

    private FakeNodes(Cluster cluster) {
        this.cluster = cluster;
        client = cluster.client();
        NodeReport real = cluster.report();
        idle = new NodeReport(
                real.phase(), null, null, real.driverVersion(), real.summary(), real.chips(), List.of(), List.of());
    }

    /** They are named {@code fake-0} and so on. Returns once all have slices. */
    public static FakeNodes create(Cluster cluster, int count) {
        FakeNodes nodes = new FakeNodes(cluster);
        nodes.growTo(count);
        return nodes;
    }

    /** Nodes with no NPU. Each has eight plain devices of the DeviceClass {@link #DUMMY}, whose driver does not exist. */
    public static FakeNodes withDummyDevices(Cluster cluster, int count) {
        FakeNodes nodes = new FakeNodes(cluster);
        nodes.client.resource("""
                apiVersion: resource.k8s.io/v1
                kind: DeviceClass
                metadata: {name: %s}
                spec: {selectors: [{cel: {expression: "device.driver == 'dummy.example.com'"}}]}
                """.formatted(DUMMY)).serverSideApply();
        for (int i = 0; i < count; i++) {
            String name = LABEL + "-" + i;
            nodes.names.add(name);
            nodes.addNode(name);
            nodes.client
                    .resource("""
                    apiVersion: resource.k8s.io/v1
                    kind: ResourceSlice
                    metadata: {name: dummy-%1$s, labels: {%2$s: "true"}}
                    spec: {driver: dummy.example.com, nodeName: %1$s, pool: {name: %1$s, generation: 1, resourceSliceCount: 1}, devices: %3$s}
                    """.formatted(
                                    name,
                                    LABEL,
                                    IntStream.range(0, 8)
                                            .mapToObj("{name: d%d}"::formatted)
                                            .toList()))
                    .create();
        }
        return nodes;
    }

    /** One node with copies of these slices and no NpuNode. A running controller would delete the copies. */
    public static FakeNodes copyOf(Cluster cluster, List<ResourceSlice> slices) {
        FakeNodes nodes = new FakeNodes(cluster);
        String name = LABEL + "-copy";
        nodes.names.add(name);
        nodes.addNode(name);
        for (ResourceSlice slice : slices) {
            nodes.client
                    .resource(slice.edit()
                            .withNewMetadata()
                            .withName("copy-" + slice.getMetadata().getName())
                            .addToLabels(LABEL, "true")
                            .endMetadata()
                            .editSpec()
                            .withNodeName(name)
                            .editPool()
                            .withName(slice.getSpec().getPool().getName().replace(Cluster.NODE, name))
                            .endPool()
                            .endSpec()
                            .build())
                    .create();
        }
        return nodes;
    }

    public void growTo(int count) {
        growTo(count, (number, report) -> report);
    }

    /** {@code hardware} gets each new node's number and the real node's report, and returns the new node's. */
    public void growTo(int count, BiFunction<Integer, NodeReport, NodeReport> hardware) {
        List<String> added = IntStream.range(names.size(), count)
                .mapToObj(i -> LABEL + "-" + i)
                .toList();
        names.addAll(added);
        added.parallelStream().forEach(name -> add(name, hardware.apply(names.indexOf(name), idle)));
        eventually()
                .atMost(Duration.ofMinutes(10))
                .pollInterval(Duration.ofMillis(300 + 5L * count))
                .until(() -> withSlices().containsAll(names));
    }

    public List<String> names() {
        return List.copyOf(names);
    }

    /** A pod that runs only on fake nodes, with a claim from the template if one is named. Deleting it needs no kubelet. */
    public static Pod pod(String name, String template) {
        Pod pod = new PodBuilder()
                .withNewMetadata()
                .withName(name)
                .endMetadata()
                .withNewSpec()
                .withTerminationGracePeriodSeconds(0L)
                .addToNodeSelector(LABEL, "true")
                .addNewToleration()
                .withKey(LABEL)
                .withOperator("Exists")
                .endToleration()
                .addNewContainer()
                .withName("main")
                .withImage("ascend-dra/workload:dev")
                .endContainer()
                .endSpec()
                .build();
        return template.isEmpty()
                ? pod
                : pod.edit()
                        .editSpec()
                        .addNewResourceClaim()
                        .withName("npu")
                        .withResourceClaimTemplateName(template)
                        .endResourceClaim()
                        .editFirstContainer()
                        .withNewResources()
                        .addNewClaim()
                        .withName("npu")
                        .endClaim()
                        .endResources()
                        .endContainer()
                        .endSpec()
                        .build();
    }

    /** Creates a claim, and allocates it without the scheduler. {@code result} has the fields that describe the device. */
    public static ResourceClaim allocate(Namespace test, String manifest, String node, String result) {
        KubernetesClient client = test.cluster().client();
        ResourceClaim claim = client.resources(ResourceClaim.class)
                .inNamespace(test.name())
                .resource(client.getKubernetesSerialization().unmarshal(manifest, ResourceClaim.class))
                .create();
        claim.setStatus(client.getKubernetesSerialization()
                .unmarshal("""
                allocation:
                  devices: {results: [{request: npu, driver: %s, pool: %2$s/npu-0, %3$s}]}
                  nodeSelector: {nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [%2$s]}]}]}
                """.formatted(Driver.NAME, node, result), ResourceClaimStatus.class));
        return client.resource(claim).updateStatus();
    }

    /** Changes what a node reports, as its plugin would. */
    public void report(String node, UnaryOperator<NodeReport> change) {
        NpuNode stored = client.resources(NpuNode.class).withName(node).require();
        stored.setStatus(change.apply(stored.getStatus()));
        client.resource(stored).update();
    }

    @Override
    public void close() {
        cluster.kubectl("delete", "--raw", "/apis/" + Driver.API_VERSION + "/npunodes?labelSelector=" + LABEL);
        cluster.kubectl("delete", "--raw", "/api/v1/nodes?labelSelector=" + LABEL);
        cluster.kubectl("delete", "--raw", "/apis/resource.k8s.io/v1/resourceslices?labelSelector=" + LABEL);
        eventually().until(() -> Collections.disjoint(withSlices(), names));
    }

    private void addNode(String name) {
        client.resource("""
                apiVersion: v1
                kind: Node
                metadata:
                  name: %1$s
                  labels: {%2$s: "true", kubernetes.io/hostname: %1$s, npu.ascend-dra.io/stop-plugin: no-kubelet}
                spec: {taints: [{key: %2$s, effect: NoSchedule}]}
                status:
                  capacity: {cpu: 192, memory: 1Ti, pods: 250}
                  allocatable: {cpu: 192, memory: 1Ti, pods: 250}
                  conditions: [{type: Ready, status: "True"}]
                """.formatted(name, LABEL)).create();
    }

    private void add(String name, NodeReport report) {
        addNode(name);
        NpuNode npus = new NpuNode();
        npus.getMetadata().setName(name);
        npus.getMetadata().setLabels(Map.of(LABEL, "true"));
        npus.setStatus(report);
        client.resource(npus).create();
    }

    /** Reads the API server's table output, which is much smaller than the slices. A slice of spare devices does not count. */
    private Set<String> withSlices() {
        return cluster.kubectl("get", "resourceslices", "--no-headers")
                .lines()
                .filter(line -> !line.contains("/npu-spare-"))
                .map(line -> line.split(" +", -1)[1])
                .collect(toSet());
    }
}
