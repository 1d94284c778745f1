package io.ascenddra.cli.doctor;

import static io.ascenddra.cli.FakeCluster.selector;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.cli.FakeCluster;
import io.ascenddra.cli.cluster.Cluster;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class DoctorTest {
    private final FakeCluster cluster = new FakeCluster("node-1", "node-2")
            .put("pods", "controller", "status: {conditions: [{type: Ready, status: 'True'}]}");

    @Test
    void aHealthyClusterPassesAndIdenticalNodesShareALine() {
        FakeCluster.Result doctor =
                cluster.page("/version", "{\"gitVersion\": \"v1.38.0\"}").npu("doctor");
        assertThat(doctor.out())
                .contains("node-1, node-2: serving 2 x 910B4")
                .doesNotContain("warn", "fail", "scheduler");
        assertThat(doctor.exitCode()).isZero();
    }

    @ParameterizedTest
    @CsvSource({
        "v1.33.9, 1, upgrade to 1.34.2",
        "v1.34.1-gke.5, 1, upgrade to 1.34.2",
        "v1.34.3, 0, give out one device twice",
        "v1.34.12, 0, filterTimeout",
        "v1.35.2-eks-1, 0, allocationMode: All",
        "v1.36.2, 0, matchAttribute",
        "v1.36.8, 0, distinctAttribute",
        "v1.37.0, 0, huge count",
        "v1.37.3, 0, after a failed binding"
    })
    void reportsTheSchedulerBugsOfEachVersion(String version, int exitCode, String phrase) {
        FakeCluster.Result doctor = cluster.page("/version", "{\"gitVersion\": \"" + version + "\"}")
                .npu("doctor");

        assertThat(doctor.out()).contains(phrase);
        assertThat(doctor.exitCode()).isEqualTo(exitCode);
    }

    @Test
    void steeringOffFailsOnlyWhereTheSchedulerNeedsIt() {
        cluster.put("configmaps", "ascend-dra-settings", "data: {settings.yaml: 'steering: false'}");
        assertThat(cluster.npu("doctor").exitCode()).isZero();

        cluster.page("/version", "{\"gitVersion\": \"v1.36.1\"}");
        assertThat(cluster.npu("doctor").out()).containsPattern("fail .*steering is off");
    }

    @Test
    void namesTheFeatureGateThatIsOff() {
        cluster.put("configmaps", "ascend-dra-cluster", "data: {layout: fixed}").page("/metrics", """
                kubernetes_feature_enabled{name="DRAConsumableCapacity",stage="ALPHA"} 0
                kubernetes_feature_enabled{name="DRAPartitionableDevices",stage="ALPHA"} 1
                """);

        assertThat(cluster.npu("doctor").out()).contains("-> turn on DRAConsumableCapacity for");
    }

    @Test
    void findsAnOldRuntimeAnOldDriverAndAnotherDevicePlugin() {
        cluster.node("node-2", "containerd://1.6.20", "huawei.com/Ascend910: 8").report("node-2", "24.1.rc2");

        assertThat(cluster.npu("doctor").out())
                .containsPattern("fail +CDI +node-2: containerd://1.6.20 has no CDI\n +-> upgrade")
                .containsPattern("warn +driver +node-2: 24.1.rc2 cannot share a chip.*\n +-> upgrade to 25.5.0")
                .containsPattern("fail +device plugin +node-2: .*huawei.com/Ascend910.*\n +-> remove it");
    }

    @Test
    void aPluginThatIsDownFailsWithItsCauseThoughItsNpuNodeSaysServing() {
        cluster.plugin("node-1", "containerStatuses: [{state: {terminated: {exitCode: 137, reason: OOMKilled}}}]")
                .node("node-3", "containerd://2.1.0", "")
                .plugin("node-3", "containerStatuses: [{state: {waiting: {reason: ErrImagePull}}}]");

        assertThat(cluster.npu("doctor").out())
                .containsPattern("fail +plugin +node-1: offers nothing: .*OOMKilled")
                .containsPattern("fail +plugin +node-3: offers nothing: .*ErrImagePull");
    }

    @Test
    void aNodeWithoutChipsFailsOnlyIfItsPluginIsNotReady() {
        cluster.cannotStart("node-1", "some cause");
        assertThat(cluster.npu("doctor").out()).containsPattern("fail +plugin +node-1: offers nothing: some cause");

        cluster.plugin("node-1", "conditions: [{type: Ready, status: 'True'}]");
        assertThat(cluster.npu("doctor").exitCode()).isZero();
    }

    @Test
    void badSettingsFailAndTheOtherChecksStillRun() {
        cluster.put("configmaps", "ascend-dra-settings", "data: {settings.yaml: 'stateDir: relative'}");

        FakeCluster.Result doctor = cluster.npu("doctor");

        assertThat(doctor.out()).containsPattern("fail +settings +.*stateDir").contains("serving 2 x 910B4");
        assertThat(doctor.exitCode()).isOne();
    }

    @Test
    void aBrokenLinkIsAWarning() {
        assertThat(cluster.linkDown("node-2").npu("doctor").out())
                .containsPattern("warn +link +node-2: chip 1 serves only pods with one chip: its HCCS link is down");
    }

    @Test
    void theVendorsRuntimeAsANodesDefaultFails() {
        String status = Cluster.parse(
                        cluster.get("/apis/npu.ascend-dra.io/v1/npunodes/node-2")
                                .body(),
                        JsonNode.class)
                .get("status")
                .toString();
        cluster.put(
                "npunodes",
                "node-2",
                "{name: node-2, annotations: {npu.ascend-dra.io/vendor-runtime-is-default: 'true'}}",
                "status: " + status);

        assertThat(cluster.npu("doctor").out()).containsPattern("fail +runtime +node-2: Ascend Docker Runtime");
    }

    @Test
    void theSmokeTestNeedsAnImageAndAServingNode() {
        assertThat(cluster.npu("doctor", "--smoke", "node-1").err()).contains("go together");
        assertThat(cluster.npu("doctor", "--smoke", "node-9", "--image", "x").out())
                .containsPattern("fail +smoke +no plugin serves");
    }

    @Test
    void warnsOfEvictionOnlyWhereItIsAskedForAndCannotWork() {
        cluster.put("configmaps", "ascend-dra-cluster", "data: {layout: dynamic, healthEviction: 'off'}");
        assertThat(cluster.npu("doctor").out()).doesNotContain("eviction");

        cluster.put(
                "configmaps",
                "ascend-dra-cluster",
                "data: {layout: dynamic, healthEviction: 'off, although the gate is off'}");
        assertThat(cluster.npu("doctor").out()).containsPattern("warn +eviction +off, although the gate is off");
    }

    @Test
    void warnsOfSteeringThatIsOffBesideAnUnknownScheduler() {
        cluster.put(
                "configmaps",
                "ascend-dra-cluster",
                "data: {layout: dynamic, steering: 'off, although scheduler kai is in use'}");

        assertThat(cluster.npu("doctor").out()).containsPattern("warn .*scheduler kai is in use");
    }

    @Test
    void lendingAndOversellingNeedTheDynamicLayout() {
        cluster.put(
                        "configmaps",
                        "ascend-dra-settings",
                        "data: {settings.yaml: '{spare: {enabled: true}, oversell: [{cores: 2}]}'}")
                .put("configmaps", "ascend-dra-cluster", "data: {layout: dynamic}");
        assertThat(cluster.npu("doctor").out()).containsPattern("ok +spare").containsPattern("ok +oversell");

        cluster.put("configmaps", "ascend-dra-cluster", "data: {layout: fixed}");
        assertThat(cluster.npu("doctor").out())
                .containsPattern("warn +spare +.*no effect")
                .containsPattern("warn +oversell +.*no effect");
    }

    @Test
    void namespacesWhoseNpuQuotaDoesNotLimitBorrowersAreNamedWhileLendingIsOn() {
        quota("ours", "npu.ascend-dra.io/cards");
        quota("legacy", "requests.huawei.com/Ascend910");
        quota("by-class", "ascend-npu.deviceclass.resource.k8s.io/devices");
        quota("limited", "npu.ascend-dra.io/memory");
        quota("limited", "npu.ascend-dra.io/spare-memory");
        quota("counted", "npu.ascend-dra.io/cores");
        quota("counted", "ascend-spare.deviceclass.resource.k8s.io/devices");
        quota("fourth", "npu.ascend-dra.io/cores");
        quota("no-npus", "requests.cpu");
        assertThat(cluster.npu("doctor").out()).doesNotContain("spare");

        cluster.put("configmaps", "ascend-dra-settings", "data: {settings.yaml: 'spare: {enabled: true}'}");
        assertThat(cluster.npu("doctor").out())
                .containsPattern(
                        "warn +spare +.*: by-class, fourth, legacy, ours\n +-> add npu.ascend-dra.io/spare-memory");

        cluster.put("configmaps", "ascend-dra-cluster", "data: {layout: fixed}");
        assertThat(cluster.npu("doctor").out()).doesNotContain("spare-memory");
    }

    @Test
    void itSaysWhatItMayNotCheckOfLending() {
        cluster.put("configmaps", "ascend-dra-settings", "data: {settings.yaml: 'spare: {enabled: true}'}");

        assertThat(cluster.forbid("resourcequotas").npu("doctor").out())
                .containsPattern("ok +spare")
                .containsPattern("skip +spare +ResourceQuotas are not checked");
    }

    @Test
    void classesThatAllowBothSpareAndOtherDevicesAreNamedBeforeAndAfterLendingIsTurnedOn() {
        Map.of(
                        "all", "",
                        "by-model", selector("model == '910B4'"),
                        "no-vnpus", selector("type != 'partition'"),
                        "corrected",
                                selector("model == '910B4'") + ", "
                                        + selector("type in ['card', 'partition', 'share']"),
                        "only-spare", selector("type == 'spare'"),
                        "by-template", selector("template == 'vir02'"),
                        "gpu", "{cel: {expression: \"device.driver == 'gpu.example.com'\"}}")
                .forEach((name, selectors) ->
                        cluster.put("deviceclasses", name, "spec: {selectors: [%s]}".formatted(selectors)));
        assertThat(cluster.npu("doctor").out())
                .containsPattern(
                        "ok +spare +lending is off; .*: all, by-model, no-vnpus\n +-> before you turn it on, add a selector");

        cluster.put("configmaps", "ascend-dra-settings", "data: {settings.yaml: 'spare: {enabled: true}'}");
        assertThat(cluster.npu("doctor").out())
                .containsPattern("warn +spare +.* is refused .*: all, by-model, no-vnpus\n +-> add a selector");

        cluster.put("configmaps", "ascend-dra-cluster", "data: {layout: fixed}");
        assertThat(cluster.npu("doctor").out()).doesNotContain("by-model");
    }

    @Test
    void anotherDriversClassIsNotNamedAlthoughAPartOfItsSelectorCannotBeEvaluated() {
        cluster.put(
                "deviceclasses",
                "gpu",
                "spec: {selectors: [{cel: {expression: \"device.driver == 'gpu' && sets.contains([1], [1])\"}}]}");

        assertThat(cluster.npu("doctor").out()).doesNotContain("gpu");
    }

    private void quota(String namespace, String key) {
        cluster.put(
                "resourcequotas",
                namespace + key,
                "{name: q, namespace: %s}".formatted(namespace),
                "spec: {hard: {%s: 1}}".formatted(key));
    }

    @Test
    void borrowersThatOutliveLendingAreNamed() {
        cluster.report(
                "node-1",
                "25.5.0",
                "{claim: ml/batch, claimUid: b, device: spare-0}",
                "{claim: ml/serve, claimUid: s, device: share-0}");
        assertThat(cluster.npu("doctor").out()).containsPattern("warn +spare +lending is off.*: ml/batch\n");

        cluster.put("configmaps", "ascend-dra-settings", "data: {settings.yaml: 'spare: {enabled: true}'}");
        assertThat(cluster.npu("doctor").out()).doesNotContain("ml/batch");
    }
}
