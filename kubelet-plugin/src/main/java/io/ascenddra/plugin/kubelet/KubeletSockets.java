package io.ascenddra.plugin.kubelet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Uninterruptibles;
import com.google.protobuf.Empty;
import io.ascenddra.api.Digest;
import io.ascenddra.api.Driver;
import io.ascenddra.api.RefusedException;
import io.ascenddra.plugin.proto.InfoRequest;
import io.ascenddra.plugin.proto.RegistrationGrpc;
import io.grpc.HandlerRegistry;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerCall;
import io.grpc.ServerMethodDefinition;
import io.grpc.Status;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.protobuf.ProtoUtils;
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
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The two Unix sockets on which the kubelet calls the plugin. Each pod has its own, so that a new pod can register while
 * the old one still runs. The kubelet then calls the new one, and those calls wait until it {@link #serve}s.
 */
public final class KubeletSockets implements AutoCloseable {
    public static final String NOT_REGISTERED = "the plugin is waiting for the kubelet; check settings.kubeletDir";

    private static final int MAX_SOCKET_PATH = 106;
    /** Less than the 45 s after which the kubelet gives up. */
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(30);

    private static final EventLoopGroup LOOP =
            new MultiThreadIoEventLoopGroup(1, new DefaultThreadFactory("grpc", true), NioIoHandler.newFactory());

    private final Path dra;
    private final Path registration;
    private final Map<Path, Server> servers = new LinkedHashMap<>();
    private final Map<String, ServerMethodDefinition<?, ?>> methods = new ConcurrentHashMap<>();
    private final CountDownLatch serving = new CountDownLatch(1);
    private volatile boolean registered;
    private volatile Runnable onRegistered = () -> {};
    private volatile Runnable endStreams = () -> {};

    public KubeletSockets(Path kubeletDir, String pod) {
        String id = Digest.of(pod.getBytes(UTF_8)).substring(0, 8);
        dra = kubeletDir.resolve("plugins").resolve(Driver.NAME).resolve("dra-" + id + ".sock");
        registration = kubeletDir.resolve("plugins_registry").resolve("ascend-dra-" + id + ".sock");
    }

    /** Does nothing if they are open. The registration socket comes last, because the kubelet dials it as soon as it appears. */
    public synchronized void open() throws IOException {
        if (dra.toString().getBytes(UTF_8).length > MAX_SOCKET_PATH) {
            throw new RefusedException(
                    "the socket path %s is too long; use a shorter --root-dir for the kubelet".formatted(dra));
        }
        RegistrationService registrar = new RegistrationService(dra, () -> {
            registered = true;
            onRegistered.run();
        });
        if (!servers.containsKey(dra)) {
            listen(dra, registrar);
            warmUp();
        }
        if (!servers.containsKey(registration)) {
            listen(registration, registrar);
        }
    }

    /** {@code listener} runs at each later registration. */
    public void serve(DraService service, HealthService health, Runnable listener) throws IOException {
        Stream.concat(Stream.of(service.bindService()), health.definitions().stream())
                .flatMap(definition -> definition.getMethods().stream())
                .forEach(method -> methods.put(method.getMethodDescriptor().getFullMethodName(), method));
        endStreams = health::endStreams;
        onRegistered = listener;
        serving.countDown();
        open();
    }

    public boolean isRegistered() {
        return registered;
    }

    /** Whether another pod of the plugin listens for the kubelet. */
    public boolean hasPeer() {
        return othersBeside(dra).anyMatch(KubeletSockets::isListening);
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
    private void warmUp() {
        ManagedChannel channel = dial(dra).build();
        try {
            RegistrationGrpc.newBlockingStub(channel).getInfo(InfoRequest.getDefaultInstance());
        } finally {
            channel.shutdown();
        }
    }

    /** Also removes the sockets that killed pods have left, since nothing else does. */
    private void listen(Path socket, RegistrationService registrar) throws IOException {
        Files.createDirectories(requireNonNull(socket.getParent()));
        Files.deleteIfExists(socket);
        for (Path stale :
                othersBeside(socket).filter(other -> !isListening(other)).toList()) {
            Files.deleteIfExists(stale);
        }
        Server server = NettyServerBuilder.forAddress(UnixDomainSocketAddress.of(socket))
                .channelType(NioServerDomainSocketChannel.class)
                .bossEventLoopGroup(LOOP)
                .workerEventLoopGroup(LOOP)
                .withChildOption(ChannelOption.SO_KEEPALIVE, null)
                .addService(registrar)
                .fallbackHandlerRegistry(new HandlerRegistry() {
                    @Override
                    public @Nullable ServerMethodDefinition<?, ?> lookupMethod(
                            String method, @Nullable String authority) {
                        return Uninterruptibles.awaitUninterruptibly(serving, LONGEST_WAIT)
                                ? methods.get(method)
                                : unavailable(method);
                    }
                })
                .build();
        servers.put(socket, server.start());
    }

    /** An unknown method would make the kubelet give up health reports until the next registration. */
    private static ServerMethodDefinition<Empty, Empty> unavailable(String method) {
        MethodDescriptor.Marshaller<Empty> empty = ProtoUtils.marshaller(Empty.getDefaultInstance());
        return ServerMethodDefinition.create(
                MethodDescriptor.newBuilder(empty, empty)
                        .setFullMethodName(method)
                        .setType(MethodDescriptor.MethodType.UNKNOWN)
                        .build(),
                (call, headers) -> {
                    call.close(
                            Status.UNAVAILABLE.withDescription(
                                    "the plugin's new pod has not taken over yet; see its log"),
                            new Metadata());
                    return new ServerCall.Listener<>() {};
                });
    }

    /** The sockets of this driver's other pods. Other drivers register in the same folder. */
    private Stream<Path> othersBeside(Path own) {
        Path folder = requireNonNull(own.getParent());
        return Stream.ofNullable(folder.toFile().list())
                .flatMap(Stream::of)
                .filter(name -> name.endsWith(".sock") && (own.equals(dra) || name.contains("ascend-dra")))
                .map(folder::resolve)
                .filter(socket -> !socket.equals(own));
    }

    private static boolean isListening(Path socket) {
        try (SocketChannel channel = SocketChannel.open(UnixDomainSocketAddress.of(socket))) {
            return channel.isConnected();
        } catch (IOException e) {
            return false;
        }
    }

    /** Waits for calls in progress, because creating a vNPU can take 9 s. */
    @Override
    public synchronized void close() {
        try {
            for (Map.Entry<Path, Server> listening : servers.entrySet()) {
                Files.deleteIfExists(listening.getKey());
                listening.getValue().shutdown();
            }
            endStreams.run();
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
