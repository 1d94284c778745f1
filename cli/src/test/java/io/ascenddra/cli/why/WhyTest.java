package io.ascenddra.cli.why;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.allocation.why.Answer;
import io.ascenddra.allocation.why.Finding;
import io.ascenddra.api.Driver;
import io.ascenddra.cli.FakeCluster;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WhyTest {

    private static final String UNSCHEDULABLE =
            "conditions: [{type: PodScheduled, status: 'False', message: '2 Insufficient cpu. preemption: no'}]";

    private final FakeCluster cluster = new FakeCluster("node-1", "node-2");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        ascend-share, capacity: {requests: {memory: 20Gi}} | needs a share of 20Gi; the largest free share is 12Gi on node-2. | Ask for that much
        ascend-share, capacity: {requests: {memory: 40Gi}} | the largest free share is 12Gi on node-2. | no share is larger than 28Gi
        ascend-share, capacity: {requests: {cores: 80, memory: 1Gi}} | 80 cores and 1Gi; the largest free share is 70 cores and 12Gi | Ask for that much
        ascend-share, count: 2, capacity: {requests: {memory: 9Gi}} | 2 shares of 9Gi; the most free on one node is 1, on node-2 | Ask for that much
        ascend-npu | It needs a card; none is free. | Wait for other pods
        ascend-npu, count: 3 | It needs 3 cards; none is free. | no node has more than 2
        ascend-npu, allocationMode: All | every card of a node | Wait for other pods
        ascend-vnpu, capacity: {requests: {memory: 10Gi}} | a vNPU of 10Gi; the largest free vNPU is 7Gi on node-1. | Ask for that much
        ascend-vnpu | node-1 has enough free NPUs. The scheduler says: 2 Insufficient cpu. | doctor
        ascend-gpu | Its DeviceClass ascend-gpu does not exist. | ascend-npu, ascend-share
        """)
    void givesTheNumbersAndTheRemedy(String request, String cause, String remedy) {
        taken("node-1", "card-0", "");
        taken("node-1", "vnpu-1-vir10-3c-16g-0", "");
        taken("node-1", "vnpu-1-vir05-1c-8g-0", "");
        taken("node-2", "share-0", "cores: 30, memory: 16Gi");
        taken("node-2", "share-1", "cores: 90, memory: 24Gi");

        assertThat(why("", request).lines())
                .satisfiesExactly(
                        first -> assertThat(first).contains(cause),
                        second -> assertThat(second).contains(remedy));
    }

    @Test
    void namesTheModelsWhenASelectorMatchesNothing() {
        assertThat(why("", "ascend-npu, selectors: [%s]".formatted(FakeCluster.selector("model == '310P3'"))))
                .contains("No device of class ascend-npu matches", "have 910B4");
    }

    @Test
    void namesTheCauseOfAPluginThatIsDownInsteadOfAskingForLess() {
        taken("node-2", "card-0", "");
        cluster.plugin("node-1", "containerStatuses: [{state: {terminated: {exitCode: 137, reason: OOMKilled}}}]");
        assertThat(why("", "ascend-npu, count: 2"))
                .contains("The plugin on node-1 offers nothing", "OOMKilled", "No other node has room");
        assertThat(why("", "ascend-npu, count: 3")).contains("ask for less").doesNotContain("OOMKilled");

        cluster.cannotStart("node-1", "Read-only file system");
        assertThat(why("", "ascend-npu, count: 3"))
                .contains("Read-only file system")
                .doesNotContain("ask for less");
        assertThat(why("", "ascend-npu")).contains("node-2 has enough free NPUs");
    }

    @Test
    void namesABrokenLinkOnlyToAPodWithSeveralChips() {
        cluster.linkDown("node-1").linkDown("node-2");
        String pinned = "ascend-npu, selectors: [%s]".formatted(FakeCluster.selector("index == 1"));
        String cause =
                "node-1 has enough free NPUs, but chip 1 serves only pods with one chip, because its HCCS link is down.";

        assertThat(why("", "ascend-npu, count: 2")).startsWith(cause);
        assertThat(why("", pinned, "ascend-npu")).startsWith(cause);
        assertThat(why("", pinned)).startsWith("node-1 has enough free NPUs. The scheduler says");
        taken("node-1", "card-1", "");
        taken("node-2", "card-1", "");
        assertThat(why("", pinned)).startsWith("It needs a card; none is free.");
    }

    @Test
    void namesTheFaultOfAChipThatWouldFit() {
        cluster.faulty("node-1", "a major alarm").faulty("node-2", "a major alarm");

        assertThat(why("", "ascend-npu, count: 2"))
                .contains("the most free on one node is 1", "withheld: a major alarm");
    }

    @ParameterizedTest
    @ValueSource(strings = {"warranty-claim", "run-out-of-warranty", "rma"})
    void namesTheReasonOfAChipThatIsOutOfServiceWhateverItsWords(String reason) {
        for (String node : List.of("node-1", "node-2")) {
            cluster.put(
                    "nodes",
                    node,
                    "{name: %s, labels: {npu.ascend-dra.io/withhold-chip-1: %s}}".formatted(node, reason),
                    "status: {}");
        }
        assertThat(why("", "ascend-npu, count: 2")).contains("withheld: an operator took it out of service: " + reason);
    }

    @Test
    void aConstraintThatNoSetMeetsIsTheCause() {
        String claim =
                "spec: {devices: {requests: [{name: npu, exactly: {deviceClassName: ascend-npu, count: 2}}], constraints: [{%s: npu.ascend-dra.io/card}]}}";
        why("", "ascend-npu");
        cluster.put("resourceclaims", "c", claim.formatted("matchAttribute"));
        assertThat(cluster.npu("why", "p").out())
                .contains("but no set that meets the claim's constraints", "Waiting will not help");
        cluster.put("resourceclaims", "c", claim.formatted("distinctAttribute"));
        assertThat(cluster.npu("why", "p").out()).startsWith("node-1 has enough free NPUs. The scheduler says");
    }

    @Test
    void aSelectorThatReadsAMissingAttributeIsTheCause() {
        assertThat(why("", "ascend-npu, selectors: [%s]".formatted(FakeCluster.selector("modle == '910B4'"))))
                .contains("reads an attribute or a capacity that a device lacks");
    }

    @Test
    void anExtendedResourceIsExplainedLikeAClaim() {
        cluster.put(
                "pods",
                "p",
                "spec: {containers: [{resources: {limits: {deviceclass.resource.kubernetes.io/ascend-npu: 3}}}]}, status: {phase: Pending}");
        assertThat(cluster.npu("why", "p").out()).contains("It needs 3 cards", "no node has more than 2");
    }

    @Test
    void aClaimWithNoRequestsNeedsNoNpu() {
        why("", "ascend-npu");
        cluster.put("resourceclaims", "c", "spec: {devices: {requests: null}}");
        assertThat(cluster.npu("why", "p").out()).startsWith("It needs no NPU");
    }

    @Test
    void requestsThatFitOnlyApartAreCounted() {
        assertThat(why("", "ascend-npu, count: 2", "ascend-vnpu"))
                .contains("2 requests must fit one node", "room for 1 of them");
    }

    @Test
    void aRequestForEachCardOfAServerIsCountedAsOne() {
        taken("node-1", "card-0", "");
        taken("node-2", "card-0", "");
        String card = "ascend-npu, selectors: [%s]";

        assertThat(why(
                        "",
                        card.formatted(FakeCluster.selector("index == 0")),
                        card.formatted(FakeCluster.selector("index == 1"))))
                .startsWith("It needs 2 cards; the most free on one node is 1, on node-");
    }

    @ParameterizedTest
    @CsvSource({"25%, true", "0, true", "1, false", "100%, false"})
    void aRolloutThatWaitsForItsOwnOldPodIsToldSo(String maxUnavailable, boolean stuck) {
        tenant("old", "node-1", "share-0");
        taken("node-2", "card-0", "");
        why("", "ascend-npu, count: 2");
        String metadata =
                "{name: %1$s, namespace: ml, uid: %1$s, creationTimestamp: '2026-01-01T00:00:00Z', labels: {app: web, pod-template-hash: %1$s}, ownerReferences: [{kind: ReplicaSet, name: web-%1$s}]}";
        cluster.put("pods", "old", metadata.formatted("old"), "spec: {nodeName: node-1}, status: {phase: Running}")
                .put(
                        "pods",
                        "p",
                        metadata.formatted("p"),
                        "spec: {resourceClaims: [{name: npu, resourceClaimName: c}]}, status: {phase: Pending}")
                .put(
                        "deployments",
                        "web",
                        "spec: {replicas: 1, selector: {matchLabels: {app: web}}, strategy: {rollingUpdate: {maxSurge: 25%%, maxUnavailable: %s}}}"
                                .formatted(maxUnavailable));

        String answer = cluster.npu("why", "deploy/web").out();

        assertThat(answer).startsWith("Pod p: It needs 2 cards");
        assertThat(answer.contains("Old pods of its Deployment web hold")).isEqualTo(stuck);
    }

    @Test
    void aWorkloadWithNoPendingPodGetsItsRefusal() {
        String selector = "spec: {selector: {matchLabels: {app: none}}}";
        cluster.put("jobs", "j", selector)
                .put("jobs", "queued", "spec: {suspend: true}")
                .put(
                        "deployments",
                        "d",
                        selector + ", status: {conditions: [{type: ReplicaFailure, message: over quota}]}")
                .put("events", "a", "reason: FailedCreate, lastTimestamp: '2026-01-01T00:00:00Z', message: too large");

        assertThat(cluster.npu("why", "deployment.apps/d").out()).isEqualTo("It cannot create a pod: over quota\n");
        assertThat(cluster.npu("why", "job/queued").out()).startsWith("It is suspended");
        assertThat(cluster.npu("why", "job/j").out()).isEqualTo("It cannot create a pod: too large\n");
        cluster.put("events", "b", "reason: SuccessfulCreate, lastTimestamp: '2026-01-02T00:00:00Z'");
        assertThat(cluster.npu("why", "job/j").out()).isEqualTo("None of its 0 pods is Pending.\n");
        assertThat(cluster.npu("why", "service/j").err()).contains("name a pod, deployment/NAME");
    }

    @Test
    void thePodsOwnSpecCanBeTheCause() {
        assertThat(why("nodeSelector: {pool: none}", "ascend-npu"))
                .contains("0 of the 2 nodes", "none has the label pool=none");
        assertThat(why("nodeSelector: {node.kubernetes.io/npu.chip.name: 910B4}", "ascend-npu"))
                .contains("npu.chip.name=910B4", "Huawei's device plugin wrote that label");
        assertThat(why("schedulingGates: [{name: quota}]", "ascend-npu")).contains("scheduling gate quota");
    }

    @Test
    void aPodOnItsNodeGetsThePluginsRefusalAsPlainText() {
        cluster.put(
                "events",
                "a",
                "reason: FailedPrepare, lastTimestamp: '2026-01-01T00:00:00Z', message: \"a vNPU\\eserves one\"");
        cluster.put("events", "b", "reason: FailedScheduling, lastTimestamp: '2026-01-02T00:00:00Z', message: stale");

        assertThat(why("nodeName: node-1", "ascend-vnpu"))
                .isEqualTo("It is on node-1, but cannot start: a vNPU serves one\n");
    }

    @Test
    void aContainersOwnTroubleBeatsAHarmlessWarning() {
        cluster.put("events", "a", "reason: MissingClusterDNS, message: harmless");
        assertThat(why("nodeName: node-1", "ascend-npu")).contains("is starting; nothing has failed");

        cluster.put(
                "pods",
                "p",
                "spec: {nodeName: n1}, status: {phase: Pending, containerStatuses: [{state: {waiting: {message: no image}}}]}");
        assertThat(cluster.npu("why", "p").out()).contains("cannot start: no image");
    }

    @Test
    void aMissingTemplateIsNamed() {
        cluster.put(
                "pods",
                "p",
                "spec: {resourceClaims: [{name: npu, resourceClaimTemplateName: big}]}, status: {phase: Pending}");

        assertThat(cluster.npu("why", "pod/p").out()).contains("ResourceClaimTemplate big does not exist");
    }

    @Test
    void aTenantWhoMayNotSeeTheClusterStillGetsTheSchedulersWord() {
        cluster.forbid("nodes");

        assertThat(why("", "ascend-npu")).contains("Insufficient cpu", "nodes is forbidden");
    }

    @Test
    void aTenantGetsTheControllersAnswer() {
        cluster.forbid("nodes").answer(new Finding(Answer.waits("No room.", "Wait."), false));

        assertThat(why("", "ascend-npu")).isEqualTo("No room.\nWait.\n");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        2999 | 30 | []         | running: {}    | its containers have until 2999-01-01T00:00:00Z
        2026 | 30 | []         | running: {}    | has not reported that container main has exited
        2026 | 30 | [a.io/job] | terminated: {} | the kubelet on node-1 has not reported its end
        2026 | 0  | [a.io/job] | terminated: {} | has the finalizer a.io/job
        """)
    void aPodThatHasNotEndedIsExplained(int year, int grace, String finalizers, String state, String cause) {
        deleted(year, grace, finalizers, state);

        assertThat(cluster.npu("why", "p").out()).contains(cause);
    }

    @Test
    void aPodThatCannotEndGetsThePluginsFailure() {
        deleted(2026, 30, "[]", "terminated: {}");
        cluster.put("events", "e", "reason: NpuReleaseFailed, message: the disk is full");
        assertThat(cluster.npu("why", "p").out()).startsWith("It cannot end: the disk is full");

        cluster.answer(new Finding(Answer.waits("The plugin on node-1 offers nothing.", ""), false));
        assertThat(cluster.npu("why", "p").out())
                .contains("until the plugin has released its NPUs. The plugin on node-1");
    }

    private void deleted(int year, int grace, String finalizers, String state) {
        cluster.put(
                "pods",
                "p",
                "{name: p, uid: p, deletionTimestamp: '%d-01-01T00:00:00Z', deletionGracePeriodSeconds: %d, finalizers: %s}"
                        .formatted(year, grace, finalizers),
                """
                spec: {nodeName: node-1, resourceClaims: [{name: npu, resourceClaimName: c}]},
                status: {phase: Running, containerStatuses: [{name: main, state: {%s}}]}""".formatted(state));
    }

    @Test
    void aRunningPodIsNotWaitingAndAMissingOneIsAnError() {
        cluster.put("pods", "p", "status: {phase: Running}");

        assertThat(cluster.npu("why", "p", "-o", "json").out()).contains("\"waiting\" : false");
        assertThat(cluster.npu("why", "q").exitCode()).isOne();

        cluster.put("events", "e", "reason: NpuClaimUnused, message: no container names request npu");
        assertThat(cluster.npu("why", "p").out()).contains("The driver warns: no container names request npu");
    }

    @Test
    void saysWhatIsReservedAndWhenPreemptionOrConsolidationWouldHelp() {
        tenant("low", "node-1", "share-0");
        tenant("other", "node-1", "share-1");
        String onNode1 =
                "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [node-1]}]}]}}}";

        assertThat(why(onNode1 + ", priority: 1", "ascend-npu, count: 2"))
                .contains(
                        "With settings.preemption.enabled, the controller would evict ml/low, ml/other to start it on node-1.");
        assertThat(why(onNode1, "ascend-npu"))
                .containsPattern("With settings.consolidation.enabled, the controller would move ml/\\w+ to");
        assertThat(why(onNode1 + ", priority: -1", "ascend-npu")).doesNotContain("settings.");

        cluster.reserve("p", "node-1", 1);
        assertThat(why(onNode1, "ascend-npu")).contains("The chip 1 of node-1 is reserved for pod ml/p, which waits");
        cluster.reserve("else", "node-1", 1);
        assertThat(why(onNode1, "ascend-npu")).contains("withheld: the chip is reserved for a waiting pod");
    }

    private void tenant(String pod, String node, String share) {
        String metadata =
                "{name: %1$s, namespace: ml, uid: %1$s, ownerReferences: [{kind: %2$s, name: %1$s, uid: %1$s, controller: true}]}";
        cluster.put(
                "pods",
                pod,
                metadata.formatted(pod, "ReplicaSet"),
                "spec: {nodeName: %s, resourceClaims: [{name: npu, resourceClaimName: %s}]}".formatted(node, pod));
        cluster.put("resourceclaims", pod, metadata.formatted(pod, "Pod"), """
            spec: {devices: {requests: [{name: npu, exactly: {deviceClassName: ascend-share}}]}},
            status: {reservedFor: [{resource: pods, name: %1$s, uid: %1$s}], allocation: {
              nodeSelector: {nodeSelectorTerms: [{matchFields: [{values: [%2$s]}]}]},
              devices: {results: [{driver: npu.ascend-dra.io, pool: %2$s/npu-0, device: %3$s}]}}}""".formatted(pod, node, share));
    }

    private void taken(String node, String device, String consumed) {
        cluster.put(
                "resourceclaims",
                node + device,
                "status: {allocation: {nodeSelector: {nodeSelectorTerms: [{matchFields: [{values: [%s]}]}]}, devices: {results: [{driver: %s, pool: %s/npu-0, device: %s, consumedCapacity: {%s}}]}}}"
                        .formatted(node, Driver.NAME, node, device, consumed));
    }

    private String why(String podFields, String... requests) {
        List<String> all = Stream.of(requests)
                .map(request -> "{name: npu, exactly: {deviceClassName: " + request + "}}")
                .toList();
        cluster.put("resourceclaims", "c", "spec: {devices: {requests: " + all + "}}");
        cluster.put(
                "pods",
                "p",
                "spec: {resourceClaims: [{name: npu, resourceClaimName: c}], %s}, status: {phase: Pending, %s}"
                        .formatted(podFields, UNSCHEDULABLE));
        return cluster.npu("why", "p").out();
    }
}
