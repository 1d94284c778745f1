package io.ascenddra.plugin.kubelet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.ascenddra.api.Driver;
import io.ascenddra.api.RefusedException;
import io.ascenddra.plugin.proto.DRAPluginGrpc;
import io.ascenddra.plugin.proto.NodePrepareResourcesRequest;
import io.grpc.ManagedChannel;
import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.NettyServerBuilder;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioDomainSocketChannel;
import io.netty.channel.socket.nio.NioServerDomainSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.UnixDomainSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** The two Unix sockets on which the kubelet calls the plugin. */
public final class KubeletSockets implements AutoCloseable {
    private static final int MAX_SOCKET_PATH = 106;
    private static final EventLoopGroup LOOP =
            new MultiThreadIoEventLoopGroup(1, new DefaultThreadFactory("grpc", true), NioIoHandler.newFactory());

    private final Map<Path, Server> servers = new LinkedHashMap<>();

    private final HealthService health;

    private KubeletSockets(HealthService health) {
        this.health = health;
    }

    /** The registration socket comes last, because the kubelet dials it as soon as it appears. */
    public static KubeletSockets open(Path kubeletDir, DraService service, HealthService health, Runnable onRegistered)
            throws IOException {
        Path dra = kubeletDir.resolve("plugins").resolve(Driver.NAME).resolve("dra.sock");
        Path registration = kubeletDir.resolve("plugins_registry").resolve(Driver.NAME + "-reg.sock");
        if (registration.toString().getBytes(UTF_8).length > MAX_SOCKET_PATH) {
            throw new RefusedException(
                    "the socket path %s is too long; use a shorter --root-dir for the kubelet".formatted(registration));
        }
        KubeletSockets sockets = new KubeletSockets(health);
        sockets.listen(
                dra,
                Stream.concat(Stream.of(service.bindService()), health.definitions().stream())
                        .toList());
        warmUp(dra);
        sockets.listen(registration, List.of(new RegistrationService(dra, onRegistered).bindService()));
        return sockets;
    }

    public static NettyChannelBuilder dial(Path socket) {
        return NettyChannelBuilder.forAddress(UnixDomainSocketAddress.of(socket))
                .channelType(NioDomainSocketChannel.class, UnixDomainSocketAddress.class)
                .eventLoopGroup(LOOP)
                .withOption(ChannelOption.SO_KEEPALIVE, null)
                .overrideAuthority("localhost")
                .usePlaintext();
    }

    /** The kubelet's first call times out after 1 s. A cold JVM on a busy node can need that long to load classes. */
    private static void warmUp(Path dra) {
        ManagedChannel channel = dial(dra).build();
        try {
            DRAPluginGrpc.newBlockingStub(channel)
                    .nodePrepareResources(NodePrepareResourcesRequest.getDefaultInstance());
        } finally {
            channel.shutdown();
        }
    }

    private void listen(Path socket, List<ServerServiceDefinition> services) throws IOException {
        Files.createDirectories(requireNonNull(socket.getParent()));
        Files.deleteIfExists(socket);
        Server server = NettyServerBuilder.forAddress(UnixDomainSocketAddress.of(socket))
                .channelType(NioServerDomainSocketChannel.class)
                .bossEventLoopGroup(LOOP)
                .workerEventLoopGroup(LOOP)
                .withChildOption(ChannelOption.SO_KEEPALIVE, null)
                .addServices(services)
                .build();
        servers.put(socket, server.start());
    }

    /** Waits for calls in progress, because creating a vNPU can take 9 s. */
    @Override
    public void close() {
        try {
            for (Map.Entry<Path, Server> listening : servers.entrySet()) {
                Files.deleteIfExists(listening.getKey());
                listening.getValue().shutdown();
            }
            health.endStreams();
            for (Server server : servers.values()) {
                server.awaitTermination(10, TimeUnit.SECONDS);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
