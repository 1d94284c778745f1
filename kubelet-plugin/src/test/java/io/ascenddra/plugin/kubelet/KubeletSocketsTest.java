package io.ascenddra.plugin.kubelet;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.plugin.TestNode;
import io.ascenddra.plugin.proto.InfoRequest;
import io.ascenddra.plugin.proto.PluginInfo;
import io.ascenddra.plugin.proto.RegistrationGrpc;
import io.ascenddra.plugin.proto.RegistrationStatus;
import io.grpc.ManagedChannel;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KubeletSocketsTest {
    @Test
    void registersOverALeftoverSocketAndCleansUp(@TempDir Path folder) throws IOException {
        Path socket = Files.createFile(
                Files.createDirectories(folder.resolve("plugins_registry")).resolve("npu.ascend-dra.io-reg.sock"));
        AtomicBoolean registered = new AtomicBoolean();
        try (TestNode node = new TestNode(folder, "1x910B4")) {
            KubeletSockets sockets = KubeletSockets.open(
                    folder, node.service(), new HealthService(node.ledger, node.monitor()), () -> registered.set(true));
            ManagedChannel channel = KubeletSockets.dial(socket).build();
            RegistrationGrpc.RegistrationBlockingStub kubelet = RegistrationGrpc.newBlockingStub(channel);

            PluginInfo info = kubelet.getInfo(InfoRequest.getDefaultInstance());
            assertThat(info.getSupportedVersionsList())
                    .containsExactly("v1.DRAPlugin", "v1.DRAResourceHealth", "v1alpha1.DRAResourceHealth");
            assertThat(Path.of(info.getEndpoint())).exists();
            kubelet.notifyRegistrationStatus(
                    RegistrationStatus.newBuilder().setError("no").build());
            assertThat(registered).isFalse();
            kubelet.notifyRegistrationStatus(
                    RegistrationStatus.newBuilder().setPluginRegistered(true).build());
            assertThat(registered).isTrue();

            channel.shutdownNow();
            sockets.close();
            assertThat(socket).doesNotExist();
        }
    }
}
