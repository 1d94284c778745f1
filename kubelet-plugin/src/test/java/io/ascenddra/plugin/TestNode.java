package io.ascenddra.plugin;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.mock;

import io.ascenddra.api.Driver;
import io.ascenddra.api.Fixtures;
import io.ascenddra.api.node.NodeReport;
import io.ascenddra.api.node.PreparedDevice;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.daemon.ControlLoop;
import io.ascenddra.daemon.Deadline;
import io.ascenddra.daemon.EventSpec;
import io.ascenddra.hdk.Hdk;
import io.ascenddra.hdk.SimulatedHost;
import io.ascenddra.plugin.claims.AllocationResolver;
import io.ascenddra.plugin.claims.ClaimReader;
import io.ascenddra.plugin.claims.ClaimSource;
import io.ascenddra.plugin.hardware.Hardware;
import io.ascenddra.plugin.health.Monitor;
import io.ascenddra.plugin.host.DriverFiles;
import io.ascenddra.plugin.host.HostRoot;
import io.ascenddra.plugin.kubelet.DraService;
import io.ascenddra.plugin.ledger.Ledger;
import io.ascenddra.plugin.lending.BorrowerEvictor;
import io.ascenddra.plugin.lending.BorrowerPods;
import io.ascenddra.plugin.lending.Lender;
import io.ascenddra.plugin.prepare.Preparer;
import io.ascenddra.plugin.proto.Claim;
import io.ascenddra.plugin.proto.NodePrepareResourceResponse;
import io.ascenddra.plugin.proto.NodePrepareResourcesRequest;
import io.ascenddra.plugin.proto.NodePrepareResourcesResponse;
import io.ascenddra.plugin.proto.NodeUnprepareResourcesRequest;
import io.ascenddra.plugin.proto.NodeUnprepareResourcesResponse;
import io.ascenddra.plugin.recovery.ClaimReconciler;
import io.ascenddra.plugin.recovery.LedgerRecovery;
import io.ascenddra.plugin.report.NodeStatusBuilder;
import io.ascenddra.plugin.shares.ShareProcesses;
import io.ascenddra.plugin.shares.Shims;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The whole plugin on the real JNI library and simulated chips, with an in-memory fake of the API server. */
public final class TestNode implements ClaimSource, AutoCloseable {
    public final SimulatedHost host;
    public final Path state;
    public final Path cdi;
    /** Stands in for {@code /proc}. */
    public final Path proc;

    public Hardware hardware;
    public volatile Instant now = Instant.EPOCH;
    public Optional<String> conflict = Optional.empty();
    public final AtomicInteger writeFailures = new AtomicInteger();
    public final List<EventSpec> events = new CopyOnWriteArrayList<>();
    public final BorrowerPods borrowerPods = mock(BorrowerPods.class);
    public final Ledger ledger;
    public final Set<Integer> withheld = new HashSet<>();

    public final AtomicInteger progress = new AtomicInteger();
    private final Settings settings;
    private final UnaryOperator<Hdk> wrap;
    private final Path driverDir;

    /** The plugin only copies and hashes it, at every start, so a few bytes stand in for the library. */
    private final Path shim;

    private final Map<String, ResourceClaim> claims = new ConcurrentHashMap<>();
    private final Map<String, Runnable> afterClaimRead = new ConcurrentHashMap<>();
    private volatile Pod pod;
    private DraService service;
    private Preparer preparer;
    private Lender lender;
    private ClaimReconciler reconciler;
    private Monitor monitor;
    private List<PreparedDevice> reported = List.of();

    public TestNode(Path folder, String chips) throws IOException {
        this(folder, SimulatedHost.install(folder.resolve("host"), chips), "");
    }

    public TestNode(Path folder, SimulatedHost host, String moreSettings) throws IOException {
        this(folder, host, moreSettings, hdk -> hdk);
    }

    public TestNode(Path folder, SimulatedHost host, String moreSettings, UnaryOperator<Hdk> wrap) throws IOException {
        this(folder, host, moreSettings, wrap, Path.of(DriverFiles.DEFAULT_FOLDER));
    }

    public TestNode(Path folder, SimulatedHost host, String moreSettings, UnaryOperator<Hdk> wrap, Path driverDir)
            throws IOException {
        this.host = host;
        state = folder.resolve("state");
        proc = folder.resolve("proc");
        cdi = folder.resolve("cdi");
        settings = Fixtures.settings("stateDir: %s\ncdiDir: %s\n%s".formatted(state, cdi, moreSettings));
        this.wrap = wrap;
        this.driverDir = driverDir;
        shim = Files.writeString(Files.createDirectories(folder).resolve(Shims.LIBRARY), "this build");
        discover();
        ledger = Ledger.lock(state);
        restart();
    }

    /** Opens the HDK again, as a new process does. */
    public void discover() {
        Hardware found = Hardware.discover(
                new HostRoot(host.root(), "/"), driverDir, SimulatedHost.NATIVE.resolve("lib"), settings.catalog());
        hardware = new Hardware(
                        wrap.apply(found.hdk()),
                        found.driver(),
                        found.driverVersion(),
                        found.catalog(),
                        found.chips(),
                        found.vnpusNotPermitted(),
                        found.deviceNodes(),
                        Map.of())
                .oversold(settings, "node-1");
    }

    public void restart() throws IOException {
        restartWithShim(shim);
    }

    public void restartWithShim(Path shim) throws IOException {
        new LedgerRecovery(ledger, hardware, this, new AllocationResolver("node-1", hardware::chips, settings))
                .loadLedger(() -> reported);
        monitor = new Monitor(hardware, ledger, state, settings::health, () -> {}, progress::incrementAndGet);
        preparer = new Preparer(hardware, ledger, settings, shim, () -> now, progress::incrementAndGet);
        reconciler = new ClaimReconciler(ledger, preparer, this, () -> {}, progress::incrementAndGet);
        lender = new Lender(
                hardware,
                ledger,
                preparer,
                new BorrowerEvictor(this, borrowerPods, events::add),
                new ShareProcesses(proc),
                settings,
                () -> now);
        service = new DraService(
                new ClaimReader(this, new AllocationResolver("node-1", monitor::chips, settings)),
                preparer,
                lender,
                new DraService.NodeHooks(() -> conflict, writeFailures::incrementAndGet, () -> {}, events::add));
    }

    /** Restarts the plugin and runs the first reconcile. */
    public void recover() throws IOException {
        restart();
        reconcile(Instant.EPOCH);
    }

    public void reconcile(Instant now) {
        reconciler.reconcile(InstantSource.fixed(now));
    }

    /** Runs the action once, after the plugin next reads the claim and before it gets the result. */
    public void afterNextRead(String claim, Runnable action) {
        afterClaimRead.put(claim, action);
    }

    /** Simulates a reboot: empties the CDI folder, which is a tmpfs, and resets the chips. */
    public void reboot(boolean hdkRestoresVnpus) throws IOException {
        try (Stream<Path> specs = Files.list(cdi)) {
            for (Path spec : specs.toList()) {
                Files.delete(spec);
            }
        }
        host.run(hdkRestoresVnpus ? "reboot --keep-vnpus" : "reboot");
    }

    public ClaimReconciler reconciler() {
        return reconciler;
    }

    public Preparer preparer() {
        return preparer;
    }

    public Lender lender() {
        return lender;
    }

    /** Runs the loops of lending on this thread, often enough for a recalled borrower without processes to be evicted. */
    public void settleLoans() {
        ControlLoop once = mock(ControlLoop.class, call -> {
            for (Object argument : call.getArguments()) {
                if (argument instanceof ControlLoop.Work work) {
                    work.run();
                } else if (argument instanceof Runnable work) {
                    work.run();
                }
            }
            return null;
        });
        lender.start(name -> once, () -> {});
        lender.start(name -> once, () -> {});
    }

    /** Makes the process look like one in a container of the claim. */
    public void mountShare(long pid, String claim) throws IOException {
        Path process = proc.resolve(Long.toString(pid));
        if (Files.notExists(process)) {
            Files.createSymbolicLink(
                    Files.createDirectories(process.resolve("ns")).resolve("mnt"), Path.of("mnt:[" + pid + "]"));
            Files.writeString(process.resolve("mountinfo"), """
                    811 790 0:71 / / rw,relatime - overlay overlay rw
                    830 811 254:1 /var/lib/ascend-dra/shares/%1$s/0/quota /run/ascend-dra/shares/0-%1$s-0/quota ro,relatime - ext4 /dev/vda1 rw
                    """.formatted(claim));
        }
    }

    /** Like {@link #tryPrepare}, but the call has no time to wait for a borrower. */
    public String tryPrepareAtOnce(TestClaim claim) {
        return Deadline.within(Duration.ZERO, () -> tryPrepare(claim));
    }

    public Monitor monitor() {
        return monitor;
    }

    public void deleteClaim(String name) {
        claims.remove(name);
    }

    public DraService service() {
        return service;
    }

    public TestNode with(TestClaim claim) {
        claims.put(claim.name(), claim.build());
        return this;
    }

    /** The pod for which every claim is reserved. */
    public TestNode withPod(String spec) {
        return withPod(spec, "");
    }

    public TestNode withPod(String spec, String status) {
        pod = TestClaim.YAML.unmarshal(
                "metadata: {name: p, uid: p}\nspec: {%s}\nstatus: {%s}".formatted(spec, status), Pod.class);
        return this;
    }

    /** Returns the error, which is empty on success. */
    public String tryPrepare(TestClaim claim) {
        return with(claim).prepareAll(claim.name()).get(claim.name()).getError();
    }

    public void prepare(TestClaim claim) {
        assertThat(tryPrepare(claim)).isEmpty();
    }

    public Map<String, NodePrepareResourceResponse> prepareAll(String... names) {
        NodePrepareResourcesRequest request = NodePrepareResourcesRequest.newBuilder()
                .addAllClaims(Stream.of(names).map(TestNode::reference).toList())
                .build();
        return TestNode.<NodePrepareResourcesResponse>call(observer -> service.nodePrepareResources(request, observer))
                .getClaimsMap();
    }

    public String tryUnprepare(String name) {
        NodeUnprepareResourcesRequest request = NodeUnprepareResourcesRequest.newBuilder()
                .addClaims(reference(name))
                .build();
        return TestNode.<NodeUnprepareResourcesResponse>call(
                        observer -> service.nodeUnprepareResources(request, observer))
                .getClaimsOrThrow(name)
                .getError();
    }

    public void unprepare(String name) {
        assertThat(tryUnprepare(name)).isEmpty();
    }

    public JsonNode spec(String claim) {
        return new JsonMapper().readTree(cdi.resolve(Driver.NAME + "-" + claim + ".json"));
    }

    /** The host path of each mount in the claim's spec, by container path. */
    public Map<String, String> mounts(String claim) {
        return spec(claim).findParents("containerPath").stream()
                .collect(toMap(
                        mount -> mount.get("containerPath").asString(),
                        mount -> mount.get("hostPath").asString(),
                        (one, other) -> other));
    }

    public NodeReport report() {
        monitor.poll();
        NodeReport report =
                new NodeStatusBuilder(hardware, monitor, ledger, preparer, withheld::contains, "pod").build();
        reported = report.prepared();
        return report;
    }

    public void assertNothingIsLeft() throws IOException {
        assertThat(host.run("status")).doesNotContain("template", "true");
        assertThat(Files.createDirectories(cdi)).isEmptyDirectory();
        try (Stream<Path> files = Files.walk(state)) {
            assertThat(files.filter(Files::isRegularFile)
                            .filter(file -> !file.startsWith(state.resolve("damaged")))
                            .filter(file -> !file.getFileName().toString().matches("faults-\\d+\\.json")))
                    .containsExactly(state.resolve("ledger.lock"));
        }
    }

    @Override
    public Optional<ResourceClaim> claim(String namespace, String name) {
        Optional<ResourceClaim> claim = Optional.ofNullable(claims.get(name));
        Optional.ofNullable(afterClaimRead.remove(name)).ifPresent(Runnable::run);
        return claim;
    }

    @Override
    public List<ResourceClaim> claims(Predicate<ResourceClaim> filter) {
        return claims.values().stream().filter(filter).toList();
    }

    @Override
    public Optional<Pod> pod(String namespace, String name) {
        return Optional.ofNullable(pod);
    }

    @Override
    public void close() throws IOException {
        ledger.close();
    }

    private static Claim reference(String name) {
        return Claim.newBuilder().setNamespace("ml").setName(name).setUid(name).build();
    }

    private static <T> T call(Consumer<StreamObserver<T>> method) {
        CompletableFuture<T> reply = new CompletableFuture<>();
        method.accept(new StreamObserver<>() {
            @Override
            public void onNext(T value) {
                reply.complete(value);
            }

            @Override
            public void onError(Throwable error) {
                reply.completeExceptionally(error);
            }

            @Override
            public void onCompleted() {}
        });
        return reply.join();
    }
}
