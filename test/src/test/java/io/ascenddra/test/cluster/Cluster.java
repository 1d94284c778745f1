package io.ascenddra.test.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.Driver;
import io.ascenddra.api.node.NodeReport;
import io.ascenddra.api.node.NpuNode;
import io.fabric8.kubernetes.api.model.resource.v1.Device;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSlice;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The local cluster, driven as a user drives it: through {@code test/cluster}. */
public final class Cluster implements AutoCloseable {
    public static final Path CHECKOUT = Path.of(System.getProperty("checkout"));
    public static final String NODE = "node-1";

    private static final String SIMULATOR_ROOT = "/var/lib/ascend-dra-simulator";
    private static final KubernetesSerialization JSON = new KubernetesSerialization();
    private static final String SCRIPT = CHECKOUT.resolve("test/cluster").toString();

    private final Path folder;
    private final Map<String, String> environment;
    private ClusterOptions running;
    private ApiTunnel tunnel;

    Cluster(int number) {
        // Not the default folder, where a developer may have a cluster of their own.
        folder = Path.of(
                System.getProperty("java.io.tmpdir"),
                "ascend-dra-test-" + ProcessHandle.current().pid() + "-" + number);
        environment = Map.of("ASCEND_DRA_CLUSTER_DIR", folder.toString());
    }

    /** The limit only ends a test that would hang; none depends on how fast the machine is. */
    public static ConditionFactory eventually() {
        return Awaitility.await()
                .atMost(Duration.ofMinutes(3))
                // A timeout that interrupts another thread's poll loses the last failure.
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(500));
    }

    void start(ClusterOptions options) {
        if (options.equals(running)) {
            return;
        }
        running = null;
        closeTunnel();
        script(options.upArguments()).succeeded();
        running = options;
    }

    @Override
    public void close() {
        closeTunnel();
        script(List.of("down")).succeeded();
    }

    /** An administrator's client, for tests that need many objects or exact times. Do not close it. */
    public synchronized KubernetesClient client() {
        try {
            if (tunnel == null || !tunnel.isAlive()) {
                closeTunnel();
                tunnel = new ApiTunnel(this, folder);
            }
            return tunnel.client;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** For reads that tests poll, since a call of kubectl takes 0.1 s of CPU time. It fails as an assertion, so a poll goes on. */
    <T> T read(Function<KubernetesClient, T> request) {
        try {
            T result = request.apply(client());
            assertThat(result).as("the object that was read").isNotNull();
            return result;
        } catch (KubernetesClientException e) {
            throw new AssertionError(e);
        }
    }

    private void closeTunnel() {
        try {
            if (tunnel != null) {
                tunnel.close();
            }
            tunnel = null;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public boolean isRelease(String release) {
        return running.release().equals(release);
    }

    /** The field that asks for every device. That crashes the scheduler of 1.35.4, which is given their number. */
    public String allOr(int count) {
        return isRelease("1.35") ? "count: " + count : "allocationMode: All";
    }

    /** Returns once exactly that many replicas exist, and all are ready. */
    public void scaleController(int replicas) {
        kubectl("scale", "--namespace=ascend-dra", "deployment/ascend-dra-controller", "--replicas=" + replicas);
        eventually()
                .untilAsserted(() -> assertThat(
                                kubectl("get", "pods", "--namespace=ascend-dra", Disruptions.CONTROLLER, "--no-headers")
                                        .lines())
                        .hasSize(replicas)
                        .allMatch(line -> line.matches(".* 1/1 +Running.*")));
    }

    /** Each replica's name and restart count, which a crash would change. */
    public String controllerInstances() {
        return kubectl(
                "get",
                "pods",
                "--namespace=ascend-dra",
                Disruptions.CONTROLLER,
                "--output=jsonpath={.items[*].metadata.name} {..restartCount}");
    }

    /** The sum of the API server's counters whose lines match. */
    public long apiServerMetric(String pattern) {
        return kubectl("get", "--raw", "/metrics")
                .lines()
                .filter(line -> line.matches(pattern))
                .mapToLong(line -> Long.parseLong(line.substring(line.lastIndexOf(' ') + 1)))
                .sum();
    }

    public String controllerMetrics() {
        return metrics("dra-controller");
    }

    /** Of the first pod of the {@code kubelet-plugin} or the {@code dra-controller}. */
    public String metrics(String component) {
        String token = kubectl(
                "create", "token", "ascend-dra-metrics-reader", "--namespace=ascend-dra", "--audience=" + Driver.NAME);
        return post(component, "9443/proxy/metrics", token).succeeded();
    }

    /** Posts to a TLS port of the component's first pod, through the API server's proxy. */
    public Command post(String component, String portAndPath, String body) {
        String pod = kubectl(
                "get",
                "pods",
                "--namespace=ascend-dra",
                "--selector=app.kubernetes.io/component=" + component,
                "--output=jsonpath={.items[0].metadata.name}");
        return exec(
                body,
                "kubectl",
                "create",
                "--filename=-",
                "--raw",
                "/api/v1/namespaces/ascend-dra/pods/https:" + pod + ":" + portAndPath);
    }

    /** Kills one of Kubernetes' programs, such as {@code kubelet}, does something, and starts the program again. */
    public void without(String program, Runnable meanwhile) {
        script(List.of("stop", program)).succeeded();
        try {
            meanwhile.run();
        } finally {
            script(List.of("start", program)).succeeded();
        }
    }

    /** Runs a program on the node, whether or not it succeeds. */
    public Command exec(String input, String... line) {
        return Command.run(List.of(prefixed(List.of(SCRIPT, "exec"), line)), input, environment);
    }

    /** Runs one of the project's scripts, which then finds this cluster. */
    public Command run(String... line) {
        return Command.run(List.of(line), "", environment);
    }

    /** Starts a program on the node that runs until it is destroyed. */
    public Process spawn(String... line) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(prefixed(List.of(SCRIPT, "exec"), line));
        builder.environment().putAll(environment);
        return builder.redirectError(ProcessBuilder.Redirect.INHERIT).start();
    }

    public String kubectl(String... arguments) {
        return exec("", prefixed(List.of("kubectl"), arguments)).succeeded();
    }

    /** Runs {@code ascend-sim} on the node's simulated chips. */
    public String simulator(String command, String... arguments) {
        return exec("", prefixed(List.of("ascend-sim", command, "--root", SIMULATOR_ROOT), arguments))
                .succeeded();
    }

    /** The vNPUs that exist, as the simulated hardware has them. */
    public List<String> vnpuTemplates() {
        return new JsonMapper().readTree(simulator("status")).findValuesAsString("template");
    }

    public NodeReport report() {
        return read(api -> api.resources(NpuNode.class).withName(NODE).get()).getStatus();
    }

    public List<ResourceSlice> slices() {
        return read(api -> api.resources(ResourceSlice.class).list().getItems());
    }

    /** As the controller reports it: {@code on} or {@code off}, and why. */
    public String steering() {
        return kubectl(
                "get", "configmap/ascend-dra-cluster", "--namespace=ascend-dra", "--output=jsonpath={.data.steering}");
    }

    public static boolean isSpare(ResourceSlice slice) {
        return slice.getSpec().getPool().getName().contains("/npu-spare-");
    }

    public static boolean isWithheld(Device device) {
        return device.getAttributes().get("type").getString().equals("withheld");
    }

    /** The names of the devices whose {@code type} is this one now. */
    public List<String> offered(String type) {
        return slices().stream()
                .flatMap(slice -> slice.getSpec().getDevices().stream())
                .filter(device -> type.equals(device.getAttributes().get("type").getString()))
                .map(Device::getName)
                .toList();
    }

    public <T> List<T> list(Class<T> type, String... what) {
        JsonNode items = new JsonMapper()
                .readTree(kubectl(prefixed(List.of("get", "--output=json"), what)))
                .path("items");
        return items.valueStream()
                .map(item -> JSON.unmarshal(item.toString(), type))
                .toList();
    }

    /** The log of one of Kubernetes' programs, such as {@code kube-scheduler}. */
    public String log(String program) throws IOException {
        return Files.readString(folder.resolve("log").resolve(program + ".log"));
    }

    /** The log of the driver's {@code kubelet-plugin} or {@code dra-controller}. */
    public String driverLog(String component) {
        return exec(
                        "",
                        "kubectl",
                        "logs",
                        "--namespace=ascend-dra",
                        "--tail=-1",
                        "--selector=app.kubernetes.io/component=" + component)
                .out();
    }

    static String[] prefixed(List<String> prefix, String... rest) {
        return Stream.concat(prefix.stream(), Stream.of(rest)).toArray(String[]::new);
    }

    private Command script(List<String> arguments) {
        List<String> line = Stream.concat(Stream.of(SCRIPT), arguments.stream()).toList();
        return Command.run(line, "", environment);
    }
}
