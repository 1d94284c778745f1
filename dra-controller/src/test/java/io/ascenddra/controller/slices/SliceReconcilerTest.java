package io.ascenddra.controller.slices;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.allocation.device.ClusterFeatures;
import io.ascenddra.allocation.device.KubernetesVersion;
import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.request.PodDemand;
import io.ascenddra.api.Fixtures;
import io.ascenddra.api.node.Chip;
import io.ascenddra.api.node.NpuNode;
import io.ascenddra.controller.MockCluster;
import io.ascenddra.controller.TestClaims;
import io.ascenddra.controller.TestNode;
import io.ascenddra.controller.cache.ClusterCache;
import io.ascenddra.controller.cache.ClusterSnapshot;
import io.ascenddra.controller.cache.SnapshotBuilder;
import io.ascenddra.controller.metrics.ControllerMetrics;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSlice;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SliceReconcilerTest {
    @AutoClose
    private final MockCluster cluster = new MockCluster();

    @BeforeEach
    void install() {
        cluster.create(
                "{apiVersion: v1, kind: ConfigMap, metadata: {namespace: ascend-dra, name: ascend-dra-cluster}}");
        cluster.addNode("good", Fixtures.chips(1, "999X"));
    }

    @Test
    void anNpuNodeThatCannotBeUsedIsSkippedAndReportedAndTheOthersArePublished() {
        Chip chip = Fixtures.chips(1, "910B4").get(0);
        cluster.addNode("repeats-a-chip", List.of(chip, chip));
        cluster.create("{apiVersion: v1, kind: Node, metadata: {name: unreadable}}");
        cluster.client
                .genericKubernetesResources(ResourceDefinitionContext.fromResourceType(NpuNode.class))
                .resource(TestClaims.YAML.unmarshal(
                        "apiVersion: npu.ascend-dra.io/v1alpha1\nkind: NpuNode\nmetadata: {name: unreadable}\nstatus: {chips: [{memory: lots}]}",
                        GenericKubernetesResource.class))
                .create();
        double before = ControllerMetrics.SKIPPED_OBJECTS.labelValues("NpuNode").get();
        SliceReconciler reconciler = reconciler("v1.34.3");

        reconciler.reconcile(() -> {});
        reconciler.reconcile(() -> {});

        assertThat(published()).containsExactly("good card");
        assertThat(cluster.events)
                .map(event -> event.about().getName() + " " + event.reason())
                .containsExactlyInAnyOrder("repeats-a-chip NpuObjectSkipped", "unreadable NpuObjectSkipped");
        assertThat(ControllerMetrics.SKIPPED_OBJECTS.labelValues("NpuNode").get())
                .isEqualTo(before + 2);
    }

    @ParameterizedTest
    @ValueSource(ints = {409, 429, 500})
    void aFailedWriteIsRetriedSoonAndDoesNotSkipTheNode(int status) {
        SliceReconciler reconciler = reconciler("v1.34.3");
        cluster.fail("POST .*/resourceslices", status);

        assertThat(reconciler.reconcile(() -> {})).isLessThanOrEqualTo(Duration.ofSeconds(1));
        assertThat(published()).isEmpty();

        cluster.recover();
        assertThat(reconciler.reconcile(() -> {})).isGreaterThan(Duration.ofSeconds(1));
        assertThat(published()).containsExactly("good card");
        assertThat(cluster.events).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"v1.35.0, withheld", "v1.35.6, card"})
    void whereAClaimCanCrashTheSchedulerNoDeviceIsAllocatableUntilThePolicyParamsAreWritten(
            String version, String meanwhile) {
        SliceReconciler reconciler = reconciler(version);
        cluster.fail("PATCH .*/configmaps/.*", 500);
        reconciler.reconcile(() -> {});
        assertThat(published()).containsExactly("good " + meanwhile);

        cluster.recover();
        reconciler.reconcile(() -> {});
        assertThat(published()).containsExactly("good card");
    }

    @Test
    void aNewLeaderNeedsNoWriteWhereAdmissionKnowsAlready() {
        reconciler("v1.35.0").reconcile(() -> {});
        cluster.client.resources(ResourceSlice.class).delete();
        cluster.fail("PATCH .*/configmaps/.*", 500);

        reconciler("v1.35.0").reconcile(() -> {});

        assertThat(published()).containsExactly("good card");
    }

    @Test
    void aStandbyWritesNothingAndAsLeaderPublishesOnlyWhatDiffers() {
        reconciler("v1.37.2").reconcile(() -> {});
        cluster.addNode("late", Fixtures.chips(1, "999X"));
        PublishedNodes nodes = publishedNodes();
        ClusterCache cache = cluster.cache(new ClusterFeatures(true, true, new KubernetesVersion("v1.37.2")));
        SnapshotBuilder snapshots = new SnapshotBuilder(cluster.client, cache, cluster.skipped, () -> {});

        SliceReconciler.follow(snapshots, TestClaims.MATCHER, nodes);
        SliceReconciler.follow(snapshots, TestClaims.MATCHER, nodes);
        assertThat(published()).containsExactly("good card");

        AtomicInteger built = new AtomicInteger();
        reconciler("v1.37.2", nodes).reconcile(built::incrementAndGet);
        assertThat(built).hasValue(1);
        assertThat(published()).containsExactlyInAnyOrder("good card", "late card");
    }

    @Test
    void aRefusedShareWakesTheSchedulerOnceAfterAllocationsHavePaused() {
        reconciler("v1.37.2").reconcile(() -> {});
        SchedulerWaker waker = new SchedulerWaker(cluster.client);
        Instant allocated = Instant.parse("2026-01-01T00:00:00Z");
        Supplier<String> version = () -> cluster.client
                .resources(ResourceSlice.class)
                .list()
                .getItems()
                .get(0)
                .getMetadata()
                .getResourceVersion();
        String before = version.get();
        PodDemand refused = TestClaims.demand(
                TestClaims.pod("p", "", "", TestClaims.UNSCHEDULABLE),
                TestClaims.claimOf("p", "requests: [{name: r, exactly: {deviceClassName: share}}]"),
                TestClaims.RESOLVER);
        ClusterFeatures features = new ClusterFeatures(true, true, new KubernetesVersion("v1.37.2"));

        waker.observe(
                new ClusterSnapshot(features, List.of(), List.of(), Set.of(), allocated, Instant.EPOCH, List.of()));
        waker.wakeIfDue(allocated.plusSeconds(5));
        waker.observe(new ClusterSnapshot(
                features, List.of(), List.of(refused), Set.of(), allocated, Instant.EPOCH, List.of()));
        waker.wakeIfDue(allocated.plusMillis(100));
        assertThat(version.get()).isEqualTo(before);

        waker.wakeIfDue(allocated.plusSeconds(5));
        String woken = version.get();
        waker.wakeIfDue(allocated.plusSeconds(9));
        assertThat(version.get()).isEqualTo(woken).isNotEqualTo(before);
    }

    @ParameterizedTest
    @CsvSource({"share, 0", "spare, 14"})
    void aLoanEveryTwoSecondsForTenMinutesWakesTheSchedulerOnlyForBorrowersAndSoonOnlyOnceAMinute(
            String deviceClass, int updates) {
        reconciler("v1.37.2").reconcile(() -> {});
        AtomicInteger written = new AtomicInteger();
        cluster.fail("PUT .*/resourceslices/.*", () -> {
            written.incrementAndGet();
            return 200;
        });
        List<NodeDevices> nodes =
                List.of(TestNode.of(1, "910B4").on(TestNode.V1_37).lending(25).build());
        PodDemand refused = TestClaims.demand(
                TestClaims.pod("p", "", "", TestClaims.UNSCHEDULABLE),
                TestClaims.claim("p", TestClaims.ask(deviceClass, 1, "memory: 1Gi", "true")),
                TestClaims.RESOLVER);
        SchedulerWaker waker = new SchedulerWaker(cluster.client);

        for (int second = 0; second < 600; second += 2) {
            Instant loan = Instant.ofEpochSecond(1000L + second);
            waker.observe(new ClusterSnapshot(
                    TestNode.V1_37, nodes, List.of(refused), Set.of(), Instant.EPOCH, loan, List.of()));
            waker.wakeIfDue(loan.plusSeconds(1));
        }

        assertThat(written).hasValue(updates);
    }

    private PublishedNodes publishedNodes() {
        return new PublishedNodes(SlicePublisher.start(cluster.client, () -> {}), cluster.skipped);
    }

    private SliceReconciler reconciler(String version) {
        return reconciler(version, publishedNodes());
    }

    private SliceReconciler reconciler(String version, PublishedNodes nodes) {
        ClusterCache cache = cluster.cache(new ClusterFeatures(true, true, new KubernetesVersion(version)));
        return new SliceReconciler(
                new SnapshotBuilder(cluster.client, cache, cluster.skipped, () -> {}),
                TestClaims.MATCHER,
                new PolicyParamsWriter(
                        cluster.client, MockCluster.NAMESPACE, () -> Fixtures.DEFAULTS, cluster.events::add),
                nodes,
                new GateRemover(cluster.client),
                cluster.skipped,
                snapshot -> {});
    }

    /** Each device's node and type. */
    private List<String> published() {
        return cluster.client.resources(ResourceSlice.class).list().getItems().stream()
                .map(ResourceSlice::getSpec)
                .flatMap(spec -> spec.getDevices().stream()
                        .map(device -> spec.getNodeName() + " "
                                + device.getAttributes().get("type").getString()))
                .toList();
    }
}
