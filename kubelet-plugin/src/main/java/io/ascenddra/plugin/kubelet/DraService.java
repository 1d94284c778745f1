package io.ascenddra.plugin.kubelet;

import io.ascenddra.api.RefusedException;
import io.ascenddra.daemon.Deadline;
import io.ascenddra.daemon.EventSpec;
import io.ascenddra.hdk.HdkException;
import io.ascenddra.plugin.cdi.ClaimSpecs;
import io.ascenddra.plugin.claims.ClaimReader;
import io.ascenddra.plugin.ledger.Entry;
import io.ascenddra.plugin.lending.Lender;
import io.ascenddra.plugin.metrics.CallMetrics;
import io.ascenddra.plugin.prepare.Preparer;
import io.ascenddra.plugin.proto.Claim;
import io.ascenddra.plugin.proto.DRAPluginGrpc;
import io.ascenddra.plugin.proto.Device;
import io.ascenddra.plugin.proto.NodePrepareResourceResponse;
import io.ascenddra.plugin.proto.NodePrepareResourcesRequest;
import io.ascenddra.plugin.proto.NodePrepareResourcesResponse;
import io.ascenddra.plugin.proto.NodeUnprepareResourceResponse;
import io.ascenddra.plugin.proto.NodeUnprepareResourcesRequest;
import io.ascenddra.plugin.proto.NodeUnprepareResourcesResponse;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The kubelet's DRA gRPC service. Each claim gets its own result, so that one bad claim never fails another. */
public final class DraService extends DRAPluginGrpc.DRAPluginImplBase {
    private static final Logger LOG = LoggerFactory.getLogger(DraService.class);

    /** For all API requests of one call. The kubelet gives up after 45 s, and creating a vNPU can take 9 s after them. */
    private static final Duration API_TIME = Duration.ofSeconds(35);

    private final ClaimReader claims;
    private final Preparer preparer;
    private final Lender lender;
    private final NodeHooks node;
    private final ReleaseFailures releaseFailures;

    /**
     * What the calls need from the rest of the plugin.
     *
     * @param conflict why another device plugin may have the node's chips
     */
    public record NodeHooks(
            Supplier<Optional<String>> conflict,
            Runnable onWriteFailure,
            Runnable afterChange,
            Consumer<EventSpec> events) {}

    public DraService(ClaimReader claims, Preparer preparer, Lender lender, NodeHooks node) {
        this.lender = lender;
        this.claims = claims;
        this.preparer = preparer;
        this.node = node;
        releaseFailures = new ReleaseFailures(node.events());
    }

    @Override
    public void nodePrepareResources(
            NodePrepareResourcesRequest request, StreamObserver<NodePrepareResourcesResponse> observer) {
        long started = System.nanoTime();
        NodePrepareResourcesResponse.Builder response = NodePrepareResourcesResponse.newBuilder();
        Replies.send(observer, Deadline.within(API_TIME, () -> {
            Map<Claim, Deadline.Work<Entry, IOException>> begun = new LinkedHashMap<>();
            request.getClaimsList().forEach(claim -> begun.put(claim, tryBegin(claim)));
            begun.forEach((claim, rest) -> response.putClaims(claim.getUid(), finish(claim, rest)));
            return response.build();
        }));
        node.afterChange().run();
        CallMetrics.answered("prepare", System.nanoTime() - started);
    }

    @Override
    public void nodeUnprepareResources(
            NodeUnprepareResourcesRequest request, StreamObserver<NodeUnprepareResourcesResponse> observer) {
        long started = System.nanoTime();
        NodeUnprepareResourcesResponse.Builder response = NodeUnprepareResourcesResponse.newBuilder();
        request.getClaimsList().forEach(claim -> response.putClaims(claim.getUid(), unprepare(claim)));
        Replies.send(observer, response.build());
        node.afterChange().run();
        CallMetrics.answered("unprepare", System.nanoTime() - started);
    }

    private Deadline.Work<Entry, IOException> tryBegin(Claim claim) {
        try {
            return begin(claim);
        } catch (IOException | RuntimeException e) {
            return () -> {
                throw e;
            };
        }
    }

    private NodePrepareResourceResponse finish(Claim claim, Deadline.Work<Entry, IOException> rest) {
        NodePrepareResourceResponse.Builder response = NodePrepareResourceResponse.newBuilder();
        try {
            Entry entry = rest.run();
            IntStream.range(0, entry.items().size()).forEach(item -> response.addDevices(device(entry, item)));
            LOG.info(
                    "{}: prepared {}",
                    describe(claim),
                    entry.items().stream().map(Entry.Item::device).toList());
        } catch (IOException | RuntimeException e) {
            response.setError(report(claim, "prepare", e));
        }
        return response.build();
    }

    /**
     * Reads the claim and recalls the borrowers in its way. Returns the rest of its prepare, which may wait for them.
     * A prepared allocation is not validated again: its pod may be running on a chip that has since become unhealthy.
     */
    private Deadline.Work<Entry, IOException> begin(Claim claim) throws IOException {
        Optional<Entry> known = preparer.find(claim.getUid());
        if (known.isPresent() && claims.claimSource().stillAllocates(known.get())) {
            Optional<Entry> repeated = preparer.prepareAgain(known.get());
            if (repeated.isPresent()) {
                return repeated::get;
            }
        }
        ClaimReader.PrepareRequest request = claims.read(claim.getNamespace(), claim.getName(), claim.getUid());
        // The scheduler may have allocated the claim just before the node's devices were withheld.
        node.conflict().get().ifPresent(reason -> {
            throw new RefusedException("this node prepares nothing now: " + reason);
        });
        Entry wanted = request.entry();
        lender.announce(wanted);
        return () -> {
            preparer.requireOneShim(wanted, request.otherClaims());
            Entry prepared =
                    lender.prepare(wanted, () -> preparer.prepare(wanted, request.unprivilegedAdminAccess(), known));
            UnusedRequests.warning(wanted).ifPresent(node.events());
            return prepared;
        };
    }

    private NodeUnprepareResourceResponse unprepare(Claim claim) {
        NodeUnprepareResourceResponse.Builder response = NodeUnprepareResourceResponse.newBuilder();
        try {
            lender.beforeUnprepare(claim.getUid());
            preparer.unprepare(claim.getUid());
            LOG.info("{}: unprepared", describe(claim));
        } catch (IOException | RuntimeException e) {
            response.setError(report(claim, "unprepare", e));
            preparer.find(claim.getUid()).ifPresent(entry -> releaseFailures.report(entry, response.getError()));
        }
        return response.build();
    }

    private static Device device(Entry entry, int index) {
        Entry.Item item = entry.items().get(index);
        Device.Builder device = Device.newBuilder()
                .addRequestNames(item.request())
                .setPoolName(item.pool())
                .setDeviceName(item.device())
                .addCdiDeviceIds(ClaimSpecs.deviceId(entry, index));
        Optional.ofNullable(item.shareId()).ifPresent(device::setShareId);
        return device.build();
    }

    /** The pod gets the returned text in an Event. */
    private String report(Claim claim, String operation, Exception e) {
        if (e instanceof IOException) {
            node.onWriteFailure().run();
        }
        CallMetrics.failed(operation, e);
        if (e instanceof RefusedException) {
            String message = describe(claim) + ": " + e.getMessage();
            LOG.warn("{}", message);
            return message;
        }
        String message = "%s: %s failed; the kubelet will retry: %s"
                .formatted(describe(claim), operation, e instanceof HdkException ? e.getMessage() : e);
        LOG.error("{}", message, e);
        return message;
    }

    private static String describe(Claim claim) {
        return "claim " + claim.getNamespace() + "/" + claim.getName();
    }
}
