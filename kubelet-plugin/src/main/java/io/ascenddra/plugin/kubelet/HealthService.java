package io.ascenddra.plugin.kubelet;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import io.ascenddra.api.node.Chip;
import io.ascenddra.plugin.health.Monitor;
import io.ascenddra.plugin.ledger.Entry;
import io.ascenddra.plugin.ledger.Ledger;
import io.ascenddra.plugin.proto.DeviceHealth;
import io.ascenddra.plugin.proto.DeviceIdentifier;
import io.ascenddra.plugin.proto.HealthStatus;
import io.ascenddra.plugin.proto.NodeWatchResourcesRequest;
import io.ascenddra.plugin.proto.NodeWatchResourcesResponse;
import io.grpc.MethodDescriptor;
import io.grpc.ServerServiceDefinition;
import io.grpc.protobuf.ProtoUtils;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Streams the health of every prepared device to the kubelet, which shows it in the status of the pods. */
public final class HealthService {
    /** The kubelet marks a device's health as Unknown after 30 s without an update. */
    public static final Duration HEARTBEAT = Duration.ofSeconds(10);

    /** The two versions differ only in name. The kubelet uses v1 from 1.37. */
    static final List<String> SERVICES = List.of("v1.DRAResourceHealth", "v1alpha1.DRAResourceHealth");

    private final Ledger ledger;
    private final Monitor monitor;
    private final Set<StreamObserver<NodeWatchResourcesResponse>> streams = new HashSet<>();

    public HealthService(Ledger ledger, Monitor monitor) {
        this.ledger = ledger;
        this.monitor = monitor;
    }

    static MethodDescriptor<NodeWatchResourcesRequest, NodeWatchResourcesResponse> method(String service) {
        return MethodDescriptor.newBuilder(
                        ProtoUtils.marshaller(NodeWatchResourcesRequest.getDefaultInstance()),
                        ProtoUtils.marshaller(NodeWatchResourcesResponse.getDefaultInstance()))
                .setType(MethodDescriptor.MethodType.SERVER_STREAMING)
                .setFullMethodName(service + "/NodeWatchResources")
                .build();
    }

    List<ServerServiceDefinition> definitions() {
        return SERVICES.stream()
                .map(service -> ServerServiceDefinition.builder(service)
                        .addMethod(
                                method(service),
                                ServerCalls.asyncServerStreamingCall((request, stream) -> open(stream)))
                        .build())
                .toList();
    }

    public synchronized void send() {
        streams.forEach(stream -> stream.onNext(current()));
    }

    synchronized void endStreams() {
        streams.forEach(StreamObserver::onCompleted);
        streams.clear();
    }

    private synchronized void open(StreamObserver<NodeWatchResourcesResponse> stream) {
        ((ServerCallStreamObserver<?>) stream).setOnCancelHandler(() -> forget(stream));
        streams.add(stream);
        stream.onNext(current());
    }

    private synchronized void forget(StreamObserver<NodeWatchResourcesResponse> stream) {
        streams.remove(stream);
    }

    private NodeWatchResourcesResponse current() {
        Map<Integer, Chip> chips = monitor.chips().stream().collect(toMap(Chip::index, chip -> chip));
        long now = Instant.now().getEpochSecond();
        return NodeWatchResourcesResponse.newBuilder()
                .addAllDevices(ledger.entries().stream()
                        .flatMap(entry -> entry.items().stream())
                        .map(item -> health(item, chips.get(item.grant().chip()))
                                .setLastUpdatedTime(now)
                                .build())
                        .distinct()
                        .toList())
                .build();
    }

    /** A chip whose fault only forbids new work is still reported as healthy to its running pods. */
    private static DeviceHealth.Builder health(Entry.Item item, @Nullable Chip chip) {
        DeviceHealth.Builder health = DeviceHealth.newBuilder()
                .setDevice(
                        DeviceIdentifier.newBuilder().setPoolName(item.pool()).setDeviceName(item.device()));
        return chip == null
                ? health.setHealth(HealthStatus.UNHEALTHY).setMessage("the chip does not respond")
                : health.setHealth(chip.brokenSince() == null ? HealthStatus.HEALTHY : HealthStatus.UNHEALTHY)
                        .setMessage(requireNonNullElse(chip.fault(), ""));
    }
}
