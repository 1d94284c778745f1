package io.ascenddra.test.cluster;

import static io.ascenddra.test.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

/** Disrupts the node: kills, reboots and upgrades. Its tests do not use the default cluster; most use {@link #VALUES}. */
public record Disruptions(Cluster cluster) {
    public static final String VALUES = "test/lib/recovery-values.yaml";
    public static final String PLUGIN = "--selector=app.kubernetes.io/component=kubelet-plugin";
    public static final String CONTROLLER = "--selector=app.kubernetes.io/component=dra-controller";

    /**
     * {@code kill -9} for the {@code kubelet-plugin} or the {@code dra-controller}. Only the node's processes are
     * visible.
     */
    public void kill(String program) {
        signal(program, "KILL");
    }

    /** Unlike a kill, this leaves the test in control of how long the program is down. */
    public void whileStopped(String program, Runnable meanwhile) {
        signal(program, "STOP");
        try {
            meanwhile.run();
        } finally {
            signal(program, "CONT");
        }
    }

    private void signal(String program, String signal) {
        sh("""
                for process in /proc/[0-9]*; do
                  ! grep -sqzxF /opt/ascend-dra/%1$s/%1$s.jar $process/cmdline || kill -%2$s ${process#/proc/}
                done""".formatted(program, signal));
    }

    /** Every container ends, the CDI folder is emptied as a tmpfs is, and the chips are reset. */
    public void reboot(boolean hdkRestoresVnpus, Runnable whileDown) {
        cluster.without("kubelet", () -> {
            eventually().until(() -> sh("""
                    for task in $(ctr -n k8s.io tasks list -q); do ctr -n k8s.io tasks kill -a -s KILL $task & done; wait
                    ctr -n k8s.io tasks list -q""").isBlank());
            sh("rm -f /var/run/cdi/*");
            cluster.simulator("reboot", hdkRestoresVnpus ? new String[] {"--keep-vnpus"} : new String[0]);
            whileDown.run();
        });
    }

    public void helmUpgrade(String values) {
        cluster.exec(
                        "",
                        "helm",
                        "upgrade",
                        "ascend-dra",
                        "deploy/chart",
                        "--namespace=ascend-dra",
                        "--reuse-values",
                        "--wait",
                        "--set",
                        values)
                .succeeded();
        awaitPluginRollout();
    }

    /** Helm does not wait for the plugin's old pod to be replaced. */
    public void awaitPluginRollout() {
        cluster.kubectl(
                "rollout", "status", "daemonset/ascend-dra-kubelet-plugin", "--namespace=ascend-dra", "--timeout=3m");
        eventually()
                .untilAsserted(() -> assertThat(
                                cluster.kubectl("get", "pods", PLUGIN, "--namespace=ascend-dra", "--output=name")
                                        .lines())
                        .hasSizeLessThan(2));
    }

    public int pluginRestarts() {
        return Integer.parseInt(cluster.kubectl(
                "get",
                "pods",
                PLUGIN,
                "--namespace=ascend-dra",
                "--output=jsonpath={.items[0].status.containerStatuses[0].restartCount}"));
    }

    public void awaitCards(int count) {
        eventually()
                .ignoreExceptions()
                .untilAsserted(() -> assertThat(cluster.offered("card")).hasSize(count));
    }

    public void awaitNodeEvent(String... phrases) {
        new Namespace(cluster, "default").awaitEvent(Cluster.NODE, phrases);
    }

    public String sh(String script) {
        return cluster.exec("", "bash", "-c", script).succeeded();
    }
}
