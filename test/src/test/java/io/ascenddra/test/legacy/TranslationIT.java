package io.ascenddra.test.legacy;

import static io.ascenddra.test.cluster.Cluster.eventually;
import static io.ascenddra.test.legacy.LegacyPods.deployment;
import static io.ascenddra.test.legacy.LegacyPods.pod;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.test.cluster.Burn;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import io.ascenddra.test.cluster.Pods;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

@OnCluster
class TranslationIT {
    private static final String HOST_LOCAL = "/var/lib/ascend-dra-simulator/usr/local";
    private static final long GIB = 1L << 30;

    @Test
    void eachPluginsPodsGetWhatTheyAskForAndLeaveNothing(Cluster cluster, Namespace test) {
        test.apply(
                pod("soft", "~vnpu-number: 1, ~vnpu-cores: 50, ~vnpu-memory.1Gi: 8", "", "schedulerName: volcano"),
                pod(
                        "hard",
                        "~vnpu-number: 1, ~vnpu-cores: 50",
                        "annotations: {~vnpu-mode: hard, ~vnpu-hard-aicpu-level: low}"),
                pod("cards", "~vnpu-number: 2", ""),
                pod("rounded", "~Ascend910B4: 1, ~Ascend910B4-memory: 2000", "", "runtimeClassName: ascend"),
                pod(
                        "parallel",
                        "~Ascend910B4: 2, ~Ascend910B4-memory: 4096, ~Ascend910B4-core: 40",
                        "annotations: {~vnpu-mode: hami-core}"),
                deployment("served", "~npu-core: 5"));

        eventually().untilAsserted(() -> assertThat(test.podsIn("Running")).hasSize(6));
        assertThat(test.burn("soft", "--alloc 9Gi"))
                .extracting("totalBytes", "error")
                .containsExactly(8 * GIB, Burn.OUT_OF_MEMORY);
        assertThat(test.burn("cards", "")).extracting("devices", "error").containsExactly(2, 0);
        assertThat(test.burn("parallel", ""))
                .extracting("devices", "totalBytes", "error")
                .containsExactly(2, 4 * GIB, 0);
        assertThat(cluster.vnpuTemplates()).containsExactlyInAnyOrder("vir10_3c_16g", "vir05_1c_8g", "vir05_1c_8g");

        test.kubectl("delete", "deployments,pods", "--selector=app");
        test.delete("hard", "cards", "rounded", "parallel");
        test.kubectl(
                "annotate",
                "resourceclaimtemplates",
                "--all",
                "--overwrite",
                "npu.ascend-dra.io/last-admitted=2020-01-01T00:00:00Z");
        eventually()
                .untilAsserted(() -> assertThat(
                                test.kubectl("get", "resourceclaims,resourceclaimtemplates", "--output=name")
                                        .lines())
                        .hasSize(2)
                        .contains("resourceclaimtemplate.resource.k8s.io/"
                                + test.kubectl("get", "pod/soft", "--output=jsonpath={..resourceClaimTemplateName}")));
    }

    @Test
    void aPodThatMountsTheHostsUsrLocalWorksAndCanBeAppliedAgain(Cluster cluster, Namespace test) {
        String before = cluster.exec("", "find", HOST_LOCAL).succeeded();
        String manifest = pod(
                        "train",
                        "~Ascend910: 2",
                        "",
                        "schedulerName: hami-scheduler",
                        "runtimeClassName: ascend",
                        "volumes: [{name: local, hostPath: {path: %s}}]".formatted(HOST_LOCAL))
                .replace("name: main,", "name: main, volumeMounts: [{name: local, mountPath: /usr/local}],");

        assertThat(test.tryApply(manifest).err()).contains("hami-scheduler was not found");
        test.awaitRunning("train");

        assertThat(test.sh("train", "npu-smi info").succeeded()).contains("910B4");
        assertThat(test.burn("train", "")).extracting("devices", "error").containsExactly(2, 0);
        assertThat(cluster.exec("", "find", HOST_LOCAL).succeeded()).isEqualTo(before);
        test.apply(manifest);
        assertThat(test.tryApply(manifest.replace("Ascend910: 2", "Ascend910: 1"))
                        .failed())
                .contains("pod updates may not change");
        assertThat(test.tryKubectl("", "annotate", "pod/train", "npu.ascend-dra.io/translated-")
                        .failed())
                .contains("cannot change");
    }

    @Test
    void aQuotaOnALegacyNameIsChargedTheRoundedFigure(Namespace test) {
        test.apply(
                "{apiVersion: v1, kind: ResourceQuota, metadata: {name: npu}, spec: {hard: {requests.huawei.com/Ascend910B4-memory: 10000}}}");
        String small = "~Ascend910B4: 1, ~Ascend910B4-memory: 2000";
        try {
            eventually().untilAsserted(() -> test.apply(pod("first", small, "")));

            eventually()
                    .untilAsserted(() -> assertThat(LegacyPods.dryRun(test, pod("second", small, ""))
                                    .failed())
                            .contains("Ascend910B4-memory", "8192"));
        } finally {
            test.kubectl("delete", "resourcequota/npu");
        }
    }

    /** Volcano itself does not run here, so the test makes the pod from the Job's template, as Volcano would. */
    @Test
    void aVolcanoJobIsTranslatedAndItsPodIsAnnotatedWithItsChipsAddresses(Cluster cluster, Namespace test) {
        String job = """
                apiVersion: batch.volcano.sh/v1alpha1
                kind: Job
                metadata: {name: train, labels: {ring-controller.atlas: ascend-910b, fault-scheduling: force}}
                spec:
                  tasks:
                    - template:
                        spec:
                          containers:
                            - name: main
                              image: ascend-dra/workload:dev
                              command: [sh, -c, '%s']
                              env:
                                - {name: ASCEND_VISIBLE_DEVICES, valueFrom: {fieldRef: {fieldPath: "metadata.annotations['huawei.com/Ascend910']"}}}
                                - {name: CHIPS, valueFrom: {fieldRef: {fieldPath: "metadata.annotations['huawei.com/AscendReal']"}}}
                              resources: {limits: {huawei.com/Ascend910: 8}}
                """.formatted(Pods.IDLE);
        String definitions = customKind("batch.volcano.sh", "v1alpha1", "Job") + "---\n"
                + customKind("scheduling.volcano.sh", "v1beta1", "PodGroup");
        test.apply(definitions);
        try {
            eventually()
                    .untilAsserted(() -> assertThat(test.tryApply(job).err())
                            .contains("fault-scheduling is not honoured", "will read void"));
            test.apply(job);
            String template =
                    test.kubectl("get", "jobs.batch.volcano.sh/train", "--output=jsonpath={.spec.tasks[0].template}");
            ObjectNode pod = ((ObjectNode) JsonMapper.shared().readTree(template))
                    .put("apiVersion", "v1")
                    .put("kind", "Pod");
            pod.withObjectProperty("metadata").put("name", "train-0");
            test.apply(pod.toString());

            test.awaitRunning("train-0");
            assertThat(pod.at("/spec/containers/0/resources").propertyNames()).containsExactly("claims");
            assertThat(test.burn("train-0", "").devices()).isEqualTo(8);
            assertThat(test.sh("train-0", "echo $ASCEND_VISIBLE_DEVICES $ASCEND_DRA_CHIPS $CHIPS")
                            .succeeded())
                    .startsWith("void 0,1,2,3,4,5,6,7 Ascend910-0,Ascend910-1,");
            eventually()
                    .untilAsserted(() -> assertThat(
                                    test.kubectl("get", "pod/train-0", "--output=jsonpath={.metadata.annotations.*}"))
                            .contains(
                                    "Ascend910-0,Ascend910-1,",
                                    "\"pod_name\":\"train-0\",\"server_id\":\"10.",
                                    "{\"device_id\":\"7\",\"device_ip\":\"192.0.2.107\"}"));
            assertThat(LegacyPods.dryRun(
                                    test,
                                    pod("gang", "~npu: 1", "", "schedulerName: volcano"),
                                    "{apiVersion: scheduling.volcano.sh/v1beta1, kind: PodGroup, metadata: {name: g}, spec: {minResources: {huawei.com/Ascend910: 8, cpu: 3}}}")
                            .succeeded())
                    .contains("schedulerName: volcano", "cpu: 3")
                    .doesNotContain("Ascend910");
        } finally {
            test.tryKubectl(definitions, "delete", "--filename=-").succeeded();
        }
    }

    @Test
    void thePodOfAnAscendJobIsSizedByTheJobsLabels(Namespace test) {
        String job = """
                apiVersion: mindxdl.gitee.com/v1
                kind: AscendJob
                metadata:
                  name: small
                  labels: {huawei.com/scheduler.softShareDev.aicoreQuota: '4', huawei.com/scheduler.softShareDev.hbmQuota: '2048'}
                spec: {replicaSpecs: {Master: {template: {spec: {containers: [{name: a, resources: {limits: {huawei.com/Ascend910: 4}}}]}}}}}
                """;
        String definition = customKind("mindxdl.gitee.com", "v1", "AscendJob");
        test.apply(definition);
        try {
            eventually()
                    .untilAsserted(() -> assertThat(test.tryKubectl(
                                            job,
                                            "create",
                                            "--dry-run=server",
                                            "--filename=-",
                                            "--output=jsonpath={.spec.replicaSpecs.Master.template.metadata.labels.*}")
                                    .out()
                                    .split(" "))
                            .containsExactlyInAnyOrder("4", "2048"));
        } finally {
            test.tryKubectl(definition, "delete", "--filename=-").succeeded();
        }
    }

    private static String customKind(String group, String version, String kind) {
        return """
                apiVersion: apiextensions.k8s.io/v1
                kind: CustomResourceDefinition
                metadata: {name: %4$s.%1$s}
                spec:
                  group: %1$s
                  scope: Namespaced
                  names: {kind: %3$s, plural: %4$s}
                  versions:
                    - {name: %2$s, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
                """.formatted(group, version, kind, kind.toLowerCase(Locale.ROOT) + "s");
    }
}
