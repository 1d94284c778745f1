package io.ascenddra.plugin.kubelet;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.plugin.TestNode;
import io.ascenddra.plugin.proto.DRAPluginGrpc;
import io.ascenddra.plugin.proto.InfoRequest;
import io.ascenddra.plugin.proto.NodePrepareResourcesRequest;
import io.ascenddra.plugin.proto.NodePrepareResourcesResponse;
import io.ascenddra.plugin.proto.PluginInfo;
import io.ascenddra.plugin.proto.RegistrationGrpc;
import io.ascenddra.plugin.proto.RegistrationStatus;
import io.grpc.ManagedChannel;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KubeletSocketsTest {
    @TempDir
    Path folder;

    private List<Path> sockets(String parent) throws IOException {
        try (Stream<Path> files = Files.list(folder.resolve(parent))) {
            return files.toList();
        }
    }

    @Test
    void registersRemovesOnlyThisDriversLeftoversAndCleansUp() throws IOException {
        Path registry = Files.createDirectories(folder.resolve("plugins_registry"));
        Files.createFile(registry.resolve("npu.ascend-dra.io-reg.sock"));
        Path foreign = Files.createFile(registry.resolve("gpu.example.com-reg.sock"));
        try (KubeletSockets sockets = new KubeletSockets(folder, "pod")) {
            sockets.open();
            List<Path> own = sockets("plugins_registry").stream()
                    .filter(file -> !file.equals(foreign))
                    .toList();
            assertThat(own).hasSize(1);
            ManagedChannel channel = KubeletSockets.dial(own.get(0)).build();
            RegistrationGrpc.RegistrationBlockingStub kubelet = RegistrationGrpc.newBlockingStub(channel);

            PluginInfo info = kubelet.getInfo(InfoRequest.getDefaultInstance());
            assertThat(info.getSupportedVersionsList())
                    .containsExactly("v1.DRAPlugin", "v1.DRAResourceHealth", "v1alpha1.DRAResourceHealth");
            assertThat(Path.of(info.getEndpoint())).exists();
            kubelet.notifyRegistrationStatus(
                    RegistrationStatus.newBuilder().setError("no").build());
            assertThat(sockets.isRegistered()).isFalse();
            kubelet.notifyRegistrationStatus(
                    RegistrationStatus.newBuilder().setPluginRegistered(true).build());
            assertThat(sockets.isRegistered()).isTrue();
            channel.shutdownNow();
        }
        assertThat(sockets("plugins_registry")).containsExactly(foreign);
    }

    @Test
    void twoPodsSeeEachOtherAndACallWaitsUntilTheNewOneServes() throws Exception {
        try (TestNode node = new TestNode(folder, "1x910B4");
                KubeletSockets next = new KubeletSockets(folder, "new")) {
            try (KubeletSockets old = new KubeletSockets(folder, "old")) {
                old.open();
                assertThat(old.hasPeer()).isFalse();
                next.open();
                assertThat(List.of(old.hasPeer(), next.hasPeer())).containsOnly(true);
            }
            assertThat(next.hasPeer()).isFalse();
            ManagedChannel channel = KubeletSockets.dial(
                            sockets("plugins/npu.ascend-dra.io").get(0))
                    .build();
            Future<NodePrepareResourcesResponse> early = DRAPluginGrpc.newFutureStub(channel)
                    .nodePrepareResources(NodePrepareResourcesRequest.getDefaultInstance());
            // The channel keeps its calls in order, so the first has arrived by the time that this one is answered.
            RegistrationGrpc.newBlockingStub(channel).getInfo(InfoRequest.getDefaultInstance());
            assertThat(early).isNotDone();

            next.serve(node.service(), new HealthService(node.ledger, node.monitor()), () -> {});

            assertThat(early.get().getClaimsMap()).isEmpty();
            channel.shutdownNow();
        }
    }
}
