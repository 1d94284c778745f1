package io.ascenddra.test.cluster;

import static io.ascenddra.test.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.claim.Claims;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceRequestAllocationResult;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** One test's namespace. */
public record Namespace(Cluster cluster, String name) {
    private static final AtomicInteger NUMBERS = new AtomicInteger();

    public static Namespace create(Cluster cluster) {
        Namespace namespace = new Namespace(cluster, "test-" + NUMBERS.incrementAndGet());
        cluster.kubectl("create", "namespace", namespace.name);
        eventually()
                .until(() -> namespace
                                .tryKubectl("", "get", "serviceaccount", "default")
                                .exitCode()
                        == 0);
        return namespace;
    }

    public Command tryKubectl(String input, String... arguments) {
        return cluster.exec(input, Cluster.prefixed(List.of("kubectl", "--namespace", name), arguments));
    }

    public String kubectl(String... arguments) {
        return tryKubectl("", arguments).succeeded();
    }

    public Command tryApply(String... manifests) {
        return tryKubectl(String.join("\n---\n", manifests), "apply", "--filename=-");
    }

    public void apply(String... manifests) {
        tryApply(manifests).succeeded();
    }

    /** Starts an idle pod with a claim of its own, and waits for it to run. */
    public void start(String pod, Claim claim) {
        apply(claim.withIdlePods(pod));
        awaitRunning(pod);
    }

    public void awaitRunning(String... pods) {
        eventually().untilAsserted(() -> assertThat(podsIn("Running")).contains(pods));
    }

    public List<String> podsIn(String phase) {
        String names = kubectl("get", "pods", "--field-selector=status.phase=" + phase, "--output=name");
        return names.lines().map(line -> line.substring("pod/".length())).toList();
    }

    /** Runs a shell command in a pod's first container. */
    public Command sh(String pod, String script) {
        return tryKubectl("", "exec", pod, "--", "sh", "-c", script);
    }

    /** Runs {@code npu-burn} in a pod for a moment. */
    public Burn burn(String pod, String options) {
        return Burn.parse(sh(pod, "npu-burn --seconds 0 " + options).out());
    }

    /** Waits until the pod's own {@code npu-burn} has allocated all the memory that it requested. */
    public void awaitAllocation(String pod) {
        eventually()
                .untilAsserted(() ->
                        assertThat(Burn.parse(kubectl("logs", pod)).error()).isZero());
    }

    /** The devices of the claim that was made for this pod. */
    public List<String> devicesOf(String pod) {
        String claim =
                kubectl("get", "pod", pod, "--output=jsonpath={.status.resourceClaimStatuses[0].resourceClaimName}");
        return Claims.results(cluster.list(
                                ResourceClaim.class,
                                "resourceclaims",
                                "--namespace",
                                name,
                                "--field-selector=metadata.name=" + claim)
                        .get(0))
                .stream()
                .map(DeviceRequestAllocationResult::getDevice)
                .toList();
    }

    public void awaitEvent(String pod, String... phrases) {
        eventually()
                .untilAsserted(() -> assertThat(kubectl(
                                "get",
                                "events",
                                "--field-selector=involvedObject.name=" + pod,
                                "--output=jsonpath={.items[*].message}"))
                        .contains(phrases));
    }

    public void delete(String... pods) {
        kubectl(Cluster.prefixed(List.of("delete", "pods", "--timeout=3m"), pods));
    }

    String diagnosis() {
        return String.join(
                "\n",
                tryKubectl("", "get", "pods,resourceclaims,npunodes,events").out(),
                tail(cluster.driverLog("kubelet-plugin")),
                tail(cluster.driverLog("dra-controller")));
    }

    /** Resets the chips for the next test, and so checks after every test that nothing leaks. */
    public void empty() {
        // Pods first: Kubernetes 1.34 never frees an extended resource's claim that was deleted before its pod.
        kubectl("delete", "deployments,pods", "--all", "--timeout=3m");
        kubectl("delete", "resourceclaims", "--all", "--timeout=3m");
        eventually().untilAsserted(() -> assertThat(cluster.report().prepared()).isEmpty());
        eventually()
                .untilAsserted(() -> assertThat(cluster.kubectl("get", "resourceslices", "--output=json"))
                        .doesNotContain("open to shares", "closing to shares", "in use"));
        assertThat(cluster.simulator("status"))
                .doesNotContain("template")
                .doesNotContainPattern("\"shareFlag\": ?true");
        assertThat(cluster.exec(
                                "",
                                "find",
                                "/var/run/cdi",
                                "/var/lib/ascend-dra",
                                "-type",
                                "f",
                                "-not",
                                "-name",
                                "ledger.lock",
                                "-not",
                                "-name",
                                "meter.json*",
                                "-not",
                                "-name",
                                "faults-*.json*",
                                "-not",
                                "-name",
                                "resets.json")
                        .succeeded())
                .isEmpty();
    }

    private static String tail(String log) {
        List<String> lines = log.lines().toList();
        return String.join("\n", lines.subList(Math.max(0, lines.size() - 30), lines.size()));
    }
}
