package io.ascenddra.test.bench;

import io.ascenddra.test.cluster.Cluster;
import java.util.regex.Pattern;

/** Measures the controller's live heap, under the chart's default memory limit. */
final class ControllerHeap {
    private static final Pattern TOTAL = Pattern.compile("Total +\\d+ +(\\d+)");

    private ControllerHeap() {}

    /** Afterwards, SIGQUIT runs a garbage collection and logs the live heap. */
    static void enable(Cluster cluster) {
        cluster.kubectl(
                "set",
                "env",
                "--namespace=ascend-dra",
                "deployment/ascend-dra-controller",
                "JAVA_TOOL_OPTIONS=-XX:+PrintClassHistogram");
        cluster.kubectl("rollout", "status", "--namespace=ascend-dra", "deployment/ascend-dra-controller");
    }

    /** Call it once for each start of the controller. */
    static double mib(Cluster cluster) {
        cluster.kubectl(
                "exec", "--namespace=ascend-dra", "deployment/ascend-dra-controller", "--", "sh", "-c", "kill -QUIT 1");
        String log = Cluster.eventually()
                .until(
                        () -> cluster.driverLog("dra-controller"),
                        text -> TOTAL.matcher(text).find());
        return Long.parseLong(
                        TOTAL.matcher(log).results().findFirst().orElseThrow().group(1))
                / (double) (1 << 20);
    }
}
