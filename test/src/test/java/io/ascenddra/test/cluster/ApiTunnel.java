package io.ascenddra.test.cluster;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;

/** Joins a loopback port to the API server, which is in the node's network, through a socket of {@code kubectl proxy}. */
final class ApiTunnel implements AutoCloseable {
    final KubernetesClient client;
    private final Process proxy;
    private final ServerSocketChannel port = ServerSocketChannel.open();

    ApiTunnel(Cluster cluster, Path stateFolder) throws IOException {
        Path socket = stateFolder.resolve("api.sock");
        proxy = cluster.spawn("kubectl", "proxy", "--unix-socket=/run/cluster/api.sock");
        Cluster.eventually().until(() -> Files.exists(socket));
        port.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        inBackground(() -> {
            while (true) {
                SocketChannel near = port.accept().setOption(StandardSocketOptions.TCP_NODELAY, true);
                SocketChannel far = SocketChannel.open(UnixDomainSocketAddress.of(socket));
                inBackground(() -> copy(near, far));
                inBackground(() -> copy(far, near));
            }
        });
        client = new KubernetesClientBuilder()
                .withConfig(new ConfigBuilder(Config.empty())
                        .withMasterUrl("http://127.0.0.1:" + port.socket().getLocalPort())
                        .withHttp2Disable(true)
                        .withRequestTimeout(120_000)
                        .build())
                .build();
    }

    /** False once its cluster has been taken down, as the demo does. */
    boolean isAlive() {
        return proxy.isAlive();
    }

    @Override
    public void close() throws IOException {
        client.close();
        port.close();
        proxy.destroy();
    }

    private static Void copy(SocketChannel from, SocketChannel to) throws IOException {
        try (from;
                to) {
            ByteBuffer buffer = ByteBuffer.allocate(1 << 16);
            while (from.read(buffer.clear()) >= 0) {
                to.write(buffer.flip());
            }
            return null;
        }
    }

    /** Closing the channel ends the work with an exception, which is ignored. */
    private static void inBackground(Callable<Void> work) {
        Thread thread = new Thread(new FutureTask<>(work));
        thread.setDaemon(true);
        thread.start();
    }
}
