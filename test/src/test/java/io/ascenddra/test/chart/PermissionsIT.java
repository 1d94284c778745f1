package io.ascenddra.test.chart;

import static io.ascenddra.test.cluster.Cluster.eventually;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.Driver;
import io.ascenddra.test.cluster.Claim;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Command;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import io.ascenddra.test.cluster.Pods;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Each program can do what its job needs, and nothing more. */
@OnCluster
class PermissionsIT {
    private static final String NAMESPACE = "--namespace=ascend-dra";
    private static final String PLUGIN = "ascend-dra-kubelet-plugin";
    private static final String CONTROLLER = "ascend-dra-controller";

    @Test
    void thePluginWritesOnlyItsReportItsUsageEventsAndEvictions(Cluster cluster) {
        assertThat(rightsOf(cluster, PLUGIN, NAMESPACE))
                .containsExactlyInAnyOrder(
                        "nodes [] [] [get list watch]",
                        "pods [] [] [delete get list]",
                        "pods/status [] [] [patch]",
                        "events [] [] [create]",
                        "npuusages.npu.ascend-dra.io [] [] [create list patch]",
                        "leases.coordination.k8s.io [] [] [get]",
                        "tokenreviews.authentication.k8s.io [] [] [create]",
                        "subjectaccessreviews.authorization.k8s.io [] [] [create]",
                        "secrets [] [ascend-dra-metrics-tls] [get]",
                        "resourceclaims.resource.k8s.io [] [] [get list]",
                        "npunodes.npu.ascend-dra.io [] [] [create get list update watch]");
    }

    @Test
    void theControllerWritesOnlyWhatItsJobsNeed(Cluster cluster) {
        List<String> everywhere = rightsOf(cluster, CONTROLLER, "--namespace=default");

        assertThat(everywhere)
                .containsExactlyInAnyOrder(
                        "nodes [] [] [get list patch watch]",
                        "poddisruptionbudgets.policy [] [] [list watch]",
                        "podgroups.scheduling.volcano.sh [] [] [list watch]",
                        "queues.scheduling.volcano.sh [] [] [list watch]",
                        "pods [] [] [get list patch watch]",
                        "leases.coordination.k8s.io [] [] [list]",
                        "pods/eviction [] [] [create]",
                        "clusterroles.rbac.authorization.k8s.io [] [ascend-dra-controller] [get list watch]",
                        "tokenreviews.authentication.k8s.io [] [] [create]",
                        "subjectaccessreviews.authorization.k8s.io [] [] [create]",
                        "resourcequotas [] [] [list watch]",
                        "resourcequotas/status [] [] [patch]",
                        "resourceclaimtemplates.resource.k8s.io [] [] [create delete get list patch watch]",
                        "npunodes.npu.ascend-dra.io [] [] [get list update watch]",
                        "deviceclasses.resource.k8s.io [] [] [list watch]",
                        "devicetaintrules.resource.k8s.io [] [] [list watch]",
                        "resourceclaims.resource.k8s.io/status [] [] [patch]",
                        "resourceclaims.resource.k8s.io/driver [] [npu.ascend-dra.io] [arbitrary-node:patch]",
                        "resourceclaims.resource.k8s.io [] [] [get list watch]",
                        "resourceslices.resource.k8s.io [] [] [create delete get list update watch]",
                        "mutatingwebhookconfigurations.admissionregistration.k8s.io [] [ascend-dra] [get list patch watch]",
                        "validatingwebhookconfigurations.admissionregistration.k8s.io [] [ascend-dra] [get list patch watch]",
                        "npuusages.npu.ascend-dra.io [] [] [create delete get list update]",
                        "events [] [] [create]");
        assertThat(rightsOf(cluster, CONTROLLER, NAMESPACE))
                .filteredOn(right -> !everywhere.contains(right))
                .containsExactlyInAnyOrder(
                        "leases.coordination.k8s.io [] [] [create delete get list patch update]",
                        "pods/proxy [] [] [create]",
                        "serviceaccounts/token [] [ascend-dra-top] [create]",
                        "secrets [] [ascend-dra-tls] [create get list patch update watch]",
                        "secrets [] [ascend-dra-metrics-tls] [create get list patch update watch]",
                        "configmaps [] [ascend-dra-reservations] [create get list patch watch]",
                        "configmaps [] [ascend-dra-cluster] [create get list patch watch]");
    }

    @Test
    void aPluginWritesOnlyItsOwnNodesObject(Cluster cluster) {
        String token = token(cluster, PLUGIN, "--bound-object-kind=Node", "--bound-object-name=" + Cluster.NODE);

        // The real plugin may write in between, which is a conflict.
        eventually()
                .untilAsserted(() -> dryRun(cluster, token, "replace", npuNode(cluster, Cluster.NODE))
                        .succeeded());
        assertThat(dryRun(cluster, token, "create", npuNode(cluster, "node-2")).failed())
                .contains("the plugin on node-1 may write only its own NpuNode, not node-2");

        cluster.exec(npuNode(cluster, "node-2"), "kubectl", "create", "--filename=-")
                .succeeded();
        try {
            assertThat(dryRun(cluster, token, "replace", npuNode(cluster, "node-2"))
                            .failed())
                    .contains("may write only its own NpuNode");
        } finally {
            cluster.kubectl("delete", "npunode/node-2");
        }
    }

    @Test
    void aPluginEvictsOnlyItsOwnNodesPodsWithClaimsAndChangesNothingElseOfThem(Cluster cluster, Namespace test) {
        String token = token(cluster, PLUGIN, "--bound-object-kind=Node", "--bound-object-name=" + Cluster.NODE);
        test.apply(
                Pods.pod("plain", "containers: [" + Pods.container("main", "", Pods.IDLE) + "]"),
                Pods.unschedulable(Claim.cards(1).withIdlePods("unbound")));
        // kubectl reads before it patches, which the plugin does not.
        test.kubectl("create", "role", "reader", "--verb=get", "--resource=pods/status");
        test.kubectl("create", "rolebinding", "reader", "--role=reader", "--serviceaccount=ascend-dra:" + PLUGIN);
        test.start("local", Claim.cards(1));
        Function<String, Command> delete =
                pod -> test.tryKubectl("", "--token", token, "delete", "pod", pod, "--dry-run=server");
        Function<String, Command> patch = change -> test.tryKubectl(
                "",
                "--token",
                token,
                "patch",
                "pod",
                "local",
                "--subresource=status",
                "--dry-run=server",
                "--patch",
                change);

        delete.apply("local").succeeded();
        assertThat(List.of("plain", "unbound"))
                .allSatisfy(pod -> assertThat(delete.apply(pod).failed())
                        .contains("only the pods of its own node that have claims"));
        patch.apply("status: {conditions: [{type: DisruptionTarget, status: 'True'}]}")
                .succeeded();
        assertThat(List.of(
                        "status: {conditions: [{type: Ready, status: 'False'}]}",
                        "status: {phase: Failed}",
                        "status: {message: other}",
                        "metadata: {labels: {app: other}}"))
                .allSatisfy(change ->
                        assertThat(patch.apply(change).failed()).contains("only a pod's condition DisruptionTarget"));
    }

    @Test
    void aTokenThatNamesNoNodeWritesNoNpuNode(Cluster cluster) {
        assertThat(dryRun(cluster, token(cluster, PLUGIN), "replace", npuNode(cluster, Cluster.NODE))
                        .failed())
                .contains("this token names no node");
    }

    @Test
    void theControllerWritesOnlyOurDriversSlices(Cluster cluster) {
        String token = token(cluster, CONTROLLER);
        String foreign = slice("gpu.example.com");
        String refusal = "may write only the ResourceSlices of npu.ascend-dra.io, not those of gpu.example.com";

        dryRun(cluster, token, "create", slice(Driver.NAME)).succeeded();
        assertThat(dryRun(cluster, token, "create", foreign).failed()).contains(refusal);

        cluster.exec(foreign, "kubectl", "create", "--filename=-").succeeded();
        try {
            assertThat(dryRun(cluster, token, "replace", foreign).failed()).contains(refusal);
            assertThat(dryRun(cluster, token, "delete", foreign).failed()).contains(refusal);
        } finally {
            cluster.kubectl("delete", "resourceslice/probe");
        }
    }

    @Test
    void theControllerChangesOnlyItsOwnTaintAndLabelsOfANode(Cluster cluster) {
        String token = token(cluster, CONTROLLER);
        Function<String, Command> patch = change -> cluster.exec(
                "", "kubectl", "--token", token, "patch", "node", Cluster.NODE, "--dry-run=server", "--patch", change);

        patch.apply("spec: {taints: [{key: npu.ascend-dra.io/starting, effect: NoSchedule}]}")
                .succeeded();

        assertThat(List.of(
                        "spec: {taints: [{key: npu.ascend-dra.io/starting, effect: NoExecute}]}",
                        "spec: {taints: [{key: other, effect: NoSchedule}]}",
                        "spec: {unschedulable: true}"))
                .allSatisfy(change -> assertThat(patch.apply(change).failed()).contains("may change only the taint"));

        patch.apply("metadata: {labels: {npu.ascend-dra.io/model: other, npu.ascend-dra.io/chip-count: null}}")
                .succeeded();
        assertThat(List.of("pool: other", "npu.ascend-dra.io/stop-plugin: x", "kubernetes.io/os: null"))
                .allSatisfy(label -> assertThat(patch.apply("metadata: {labels: {%s}}".formatted(label))
                                .failed())
                        .contains("may change only the labels"));
    }

    @Test
    void everyPodButThePluginsPassesTheRestrictedLevel(Cluster cluster, Namespace test) {
        cluster.kubectl("label", "namespace", test.name(), "pod-security.kubernetes.io/enforce=restricted");
        List<HasMetadata> chart = new KubernetesSerialization()
                .unmarshal(cluster.exec("", "helm", "template", "deploy/chart").succeeded());
        Map<String, Command> created = new HashMap<>();
        for (HasMetadata object : chart) {
            if (JsonMapper.shared()
                            .readTree(new KubernetesSerialization().asJson(object))
                            .at("/spec/template")
                    instanceof ObjectNode pod) {
                pod.put("apiVersion", "v1")
                        .put("kind", "Pod")
                        .withObject("metadata")
                        .put("name", "probe");
                pod.withObject("spec").remove("serviceAccountName");
                created.put(
                        object.getMetadata().getName(),
                        test.tryKubectl(pod.toString(), "create", "--dry-run=server", "--filename=-"));
            }
        }

        assertThat(created.remove(PLUGIN).failed()).contains("violates PodSecurity");
        assertThat(created).hasSize(3).containsKey(CONTROLLER).allSatisfy((name, result) -> result.succeeded());
    }

    @Test
    void theControllerRunsWithoutRootCapabilitiesOrAWritableRoot(Cluster cluster) {
        String self = cluster.kubectl(
                "exec", NAMESPACE, "deployment/" + CONTROLLER, "--", "cat", "/proc/1/status", "/proc/1/mounts");

        assertThat(self).contains("Uid:\t65534", "CapBnd:\t0000000000000000", "NoNewPrivs:\t1", " / overlay ro,");
    }

    /** Rows of resource, URLs, names and verbs, except those that every service account has. */
    private static List<String> rightsOf(Cluster cluster, String account, String namespace) {
        List<String> common = allRightsOf(cluster, "default", namespace);
        return allRightsOf(cluster, account, namespace).stream()
                .filter(right -> !common.contains(right))
                .toList();
    }

    private static List<String> allRightsOf(Cluster cluster, String account, String namespace) {
        return cluster.kubectl("auth", "can-i", "--list", namespace, "--as=system:serviceaccount:ascend-dra:" + account)
                .lines()
                .map(row -> row.strip().replaceAll(" +", " "))
                .map(PermissionsIT::withSortedVerbs)
                .toList();
    }

    /** Their order follows that of the roles, which is arbitrary. */
    private static String withSortedVerbs(String row) {
        return Pattern.compile("[a-z ]+(?=]$)")
                .matcher(row)
                .replaceFirst(
                        verbs -> Stream.of(verbs.group().split(" ")).sorted().collect(joining(" ")));
    }

    private static String token(Cluster cluster, String account, String... binding) {
        return cluster.kubectl(Stream.concat(Stream.of("create", "token", NAMESPACE, account), Stream.of(binding))
                        .toArray(String[]::new))
                .strip();
    }

    private static Command dryRun(Cluster cluster, String token, String verb, String manifest) {
        return cluster.exec(manifest, "kubectl", "--token", token, verb, "--dry-run=server", "--filename=-");
    }

    private static String npuNode(Cluster cluster, String name) {
        String status = cluster.kubectl("get", "npunode", Cluster.NODE, "--output=jsonpath={.status}");
        return "apiVersion: %s\nkind: NpuNode\nmetadata: {name: %s}\nstatus: %s"
                .formatted(Driver.API_VERSION, name, status);
    }

    private static String slice(String driver) {
        return """
                apiVersion: resource.k8s.io/v1
                kind: ResourceSlice
                metadata: {name: probe}
                spec: {driver: %s, allNodes: true, pool: {name: probe, generation: 1, resourceSliceCount: 1}}
                """.formatted(driver);
    }
}
