package io.ascenddra.controller.plugins;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.Fixtures;
import io.ascenddra.api.node.NodeReport;
import io.ascenddra.api.node.NpuNode;
import io.ascenddra.controller.MockCluster;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PluginDownReporterTest {
    private static final String CRASHING = """
            state: {waiting: {reason: CrashLoopBackOff, message: back-off 10s}},
              lastState: {terminated: {exitCode: 1, reason: Error, message: "starting\\nError: no such class\\n\\tat Main\\n"}}""";

    private final MockCluster cluster = new MockCluster();

    @BeforeEach
    void addNode() {
        cluster.addNode("node-1", Fixtures.chips(2, "910B4"));
        NpuNodeEditor.edit(cluster.client, "node-1", report -> report.withPluginPod("old"));
    }

    @AfterEach
    void stop() {
        cluster.close();
    }

    private void pod(String name, String state) {
        cluster.create("""
                {apiVersion: v1, kind: Pod, spec: {nodeName: node-1},
                  metadata: {name: %s, namespace: ascend-dra, labels: {app.kubernetes.io/component: kubelet-plugin}},
                  status: {containerStatuses: [{name: kubelet-plugin, %s}]}}""".formatted(name, state));
    }

    private NodeReport stored() {
        return cluster.client.resources(NpuNode.class).withName("node-1").get().getStatus();
    }

    private NodeReport afterChecks(int count) {
        PluginDownReporter reporter = new PluginDownReporter(cluster.client, MockCluster.NAMESPACE);
        IntStream.range(0, count).forEach(check -> reporter.check(Map.of("node-1", stored()), () -> {}));
        return stored();
    }

    @Test
    void aCrashLoopIsReportedWithItsCauseAtTheSecondCheck() {
        pod("old", CRASHING);

        assertThat(afterChecks(1).phase()).isEqualTo(NodeReport.Phase.SERVING);
        NodeReport report = afterChecks(2);
        assertThat(report.phase()).isEqualTo(NodeReport.Phase.STOPPED);
        assertThat(report.message())
                .isEqualTo("the plugin's pod old is down: it exited with 1 (Error); Error: no such class");
        assertThat(report.chips()).hasSize(2);
    }

    @Test
    void aNodeWithoutAPluginPodIsStopped() {
        assertThat(afterChecks(2).message()).isEqualTo("no plugin pod runs on this node");
    }

    @Test
    void anUpgradeIsLeftAloneUnlessItsNewPodFails() {
        NpuNodeEditor.edit(cluster.client, "node-1", report -> report.stopped(NodeReport.SHUT_DOWN));
        pod("new", "state: {waiting: {reason: ContainerCreating}}");
        assertThat(afterChecks(2).message()).isEqualTo("the plugin has stopped");

        cluster.client.pods().inNamespace(MockCluster.NAMESPACE).withName("new").delete();
        pod("new", "state: {waiting: {reason: ImagePullBackOff, message: no such tag}}");
        assertThat(afterChecks(2).message()).endsWith("pod new is down: ImagePullBackOff; no such tag");
    }

    @Test
    void thePluginsOwnCauseIsKept() {
        NpuNodeEditor.edit(cluster.client, "node-1", report -> NodeReport.unavailable("dcmi_init failed", "old"));
        pod("old", CRASHING);

        assertThat(afterChecks(2).message()).isEqualTo("dcmi_init failed");
    }

    @Test
    void aReportThatThePluginHasJustReplacedIsKept() {
        pod("new", "state: {running: {}}");
        NodeReport outdated = stored();
        NpuNodeEditor.edit(cluster.client, "node-1", report -> report.withPluginPod("new"));
        PluginDownReporter reporter = new PluginDownReporter(cluster.client, MockCluster.NAMESPACE);

        IntStream.range(0, 2).forEach(check -> reporter.check(Map.of("node-1", outdated), () -> {}));

        assertThat(stored().phase()).isEqualTo(NodeReport.Phase.SERVING);
    }

    @Test
    void theUninstallHookChangesNothingWhileTheReleaseIsInstalled() {
        cluster.create("""
                {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: ascend-dra-kubelet-plugin, namespace: ascend-dra}}""");

        Uninstall.markStopped(cluster.client, MockCluster.NAMESPACE);

        assertThat(stored().phase()).isEqualTo(NodeReport.Phase.SERVING);
    }

    @Test
    void anUninstallStopsEveryNode() {
        Uninstall.markStopped(cluster.client, MockCluster.NAMESPACE);

        assertThat(stored().phase()).isEqualTo(NodeReport.Phase.STOPPED);
        assertThat(stored().message()).contains("uninstalled");
    }
}
