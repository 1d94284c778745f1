package io.ascenddra.test.cluster;

import static io.ascenddra.test.cluster.Cluster.eventually;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.claim.Claims;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceRequestAllocationResult;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** One test's namespace. */
public record Namespace(Cluster cluster, String name) {
    private static final AtomicInteger NUMBERS = new AtomicInteger();

    public static Namespace create(Cluster cluster) {
        Namespace namespace = new Namespace(cluster, "test-" + NUMBERS.incrementAndGet());
        cluster.client()
                .resource(new NamespaceBuilder()
                        .withNewMetadata()
                        .withName(namespace.name)
                        .endMetadata()
                        .build())
                .create();
        eventually()
                .untilAsserted(() -> cluster.read(api -> api.serviceAccounts()
                        .inNamespace(namespace.name)
                        .withName("default")
                        .get()));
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
        return cluster
                .read(api -> api.pods()
                        .inNamespace(name)
                        .withField("status.phase", phase)
                        .list())
                .getItems()
                .stream()
                .map(pod -> pod.getMetadata().getName())
                .toList();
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
        String claim = cluster.read(
                        api -> api.pods().inNamespace(name).withName(pod).get())
                .getStatus()
                .getResourceClaimStatuses()
                .get(0)
                .getResourceClaimName();
        return Claims.results(cluster.read(api -> api.resources(ResourceClaim.class)
                        .inNamespace(name)
                        .withName(claim)
                        .get()))
                .stream()
                .map(DeviceRequestAllocationResult::getDevice)
                .toList();
    }

    public void awaitEvent(String pod, String... phrases) {
        eventually().untilAsserted(() -> assertThat(eventMessagesOf(pod)).contains(phrases));
    }

    private String eventMessagesOf(String object) {
        return cluster
                .read(api -> api.v1()
                        .events()
                        .inNamespace(name)
                        .withField("involvedObject.name", object)
                        .list())
                .getItems()
                .stream()
                .map(Event::getMessage)
                .collect(joining(" "));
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
        if (!cluster.read(api ->
                        api.resources(ResourceClaim.class).inNamespace(name).list())
                .getItems()
                .isEmpty()) {
            kubectl("delete", "resourceclaims", "--all", "--timeout=3m");
        }
        eventually().untilAsserted(() -> assertThat(cluster.report().prepared()).isEmpty());
        eventually()
                .untilAsserted(() -> assertThat(cluster.slices().toString())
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
