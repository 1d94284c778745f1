package io.ascenddra.test.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.plugin.kubelet.KubeletSockets;
import io.ascenddra.plugin.proto.Claim;
import io.ascenddra.plugin.proto.DRAPluginGrpc;
import io.ascenddra.plugin.proto.NodePrepareResourcesRequest;
import io.ascenddra.plugin.proto.NodeUnprepareResourcesRequest;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.grpc.ManagedChannel;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.awaitility.Awaitility;

/** Calls, restarts and measures the plugin's process from its node. */
final class PluginProcess {
    private static final Path SOCKET = ownSocket("plugins/npu.ascend-dra.io");
    private static final Path REGISTRATION = ownSocket("plugins_registry");
    private static final int STARTED_AT = 21;

    private ManagedChannel channel = KubeletSockets.dial(SOCKET).build();

    void prepare(ResourceClaim claim) {
        assertThat(DRAPluginGrpc.newBlockingStub(channel)
                        .nodePrepareResources(NodePrepareResourcesRequest.newBuilder()
                                .addClaims(reference(claim))
                                .build())
                        .getClaimsOrThrow(claim.getMetadata().getUid())
                        .getError())
                .isEmpty();
    }

    /** Sends a request without claims, to measure gRPC's overhead. */
    void prepareNothing() {
        assertThat(DRAPluginGrpc.newBlockingStub(channel)
                        .nodePrepareResources(NodePrepareResourcesRequest.getDefaultInstance())
                        .getClaimsMap())
                .isEmpty();
    }

    void unprepare(ResourceClaim claim) {
        assertThat(DRAPluginGrpc.newBlockingStub(channel)
                        .nodeUnprepareResources(NodeUnprepareResourcesRequest.newBuilder()
                                .addClaims(reference(claim))
                                .build())
                        .getClaimsOrThrow(claim.getMetadata().getUid())
                        .getError())
                .isEmpty();
    }

    /** Kills the plugin. Returns the time from the next process's start until its registration socket exists. */
    Duration restart() throws IOException {
        channel.shutdownNow();
        process().destroyForcibly();
        Files.delete(REGISTRATION);
        Awaitility.await()
                .atMost(Duration.ofMinutes(2))
                .pollInterval(Duration.ofMillis(5))
                .until(() -> Files.exists(REGISTRATION));
        double uptime =
                Double.parseDouble(Files.readString(Path.of("/proc/uptime")).split(" ", -1)[0]);
        long began = 10 * Long.parseLong(Files.readString(file("stat")).split(" ", -1)[STARTED_AT]);
        channel = KubeletSockets.dial(SOCKET).build();
        channel.getState(true);
        return Duration.ofMillis(Math.round(uptime * 1000) - began);
    }

    /** Starts the plugin's JVM without an application, as a baseline. */
    void startBareJvm() throws IOException, InterruptedException {
        assertThat(new ProcessBuilder(
                                "nsenter",
                                "--mount",
                                "--pid",
                                "--target",
                                "" + process().pid(),
                                "/opt/java/bin/java",
                                "-version")
                        .start()
                        .waitFor())
                .isZero();
    }

    double residentMib() throws IOException {
        return Files.readAllLines(file("status")).stream()
                .filter(line -> line.startsWith("VmRSS"))
                .mapToDouble(line -> Long.parseLong(line.replaceAll("\\D", "")) / 1024.0)
                .sum();
    }

    /** Its name is that of the pod, so it stays through a restart. */
    private static Path ownSocket(String folder) {
        Path parent = Path.of("/var/lib/kubelet", folder);
        return parent.resolve(parent.toFile().list((where, name) -> name.endsWith(".sock"))[0]);
    }

    private static Path file(String name) {
        return Path.of("/proc", "" + process().pid(), name);
    }

    private static ProcessHandle process() {
        return ProcessHandle.allProcesses()
                .filter(process -> process.info().commandLine().orElse("").contains("/opt/ascend-dra/kubelet-plugin/"))
                .findAny()
                .orElseThrow();
    }

    private static Claim reference(ResourceClaim claim) {
        return Claim.newBuilder()
                .setNamespace(claim.getMetadata().getNamespace())
                .setName(claim.getMetadata().getName())
                .setUid(claim.getMetadata().getUid())
                .build();
    }
}
