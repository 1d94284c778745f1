package io.ascenddra.cli.maintenance;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.cli.FakeCluster.Result;
import io.ascenddra.cli.cluster.Response;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class DrainTest {
    private static final String REPLICA = "ownerReferences: [{kind: ReplicaSet, name: r, controller: true}]";
    private static final String DAEMON = "ownerReferences: [{kind: DaemonSet, name: d, controller: true}]";

    private final ScriptedCluster cluster = new ScriptedCluster();

    DrainTest() {
        cluster.nodeMetadata("labels: {npu.ascend-dra.io/withhold-chip-1: rma}");
    }

    private void claim(String name, String node, String device, String reservedFor) {
        cluster.objects.put("resourceclaims", name, """
                status: {reservedFor: [%s], allocation: {
                  devices: {results: [{request: npu, driver: npu.ascend-dra.io, pool: p, device: %s}]},
                  nodeSelector: {nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [%s]}]}]}}}
                """.formatted(reservedFor, device, node));
    }

    private void pod(String name, String metadata, String spec) {
        cluster.objects.put(
                "pods",
                name,
                "{name: %1$s, namespace: ml, uid: uid-%1$s, %2$s}".formatted(name, metadata),
                "spec: {%s}".formatted(spec));
    }

    private void podOnChip1(String name, String metadata, String spec) {
        claim(name, "node-1", "share-1", "{resource: pods, uid: uid-%s}".formatted(name));
        pod(name, metadata, spec);
    }

    private void release(String claim) {
        cluster.objects.put("resourceclaims", claim, "status: {}");
    }

    @Test
    void itEvictsOnlyThePodsOfTheChipAndRetriesWhatABudgetRefuses() {
        podOnChip1("a", REPLICA, "");
        podOnChip1("b", REPLICA, "");
        claim("other-chip", "node-1", "card-0", "{resource: pods, uid: uid-c}");
        claim("other-node", "node-2", "card-1", "{resource: pods, uid: uid-c}");
        pod("c", REPLICA, "");
        cluster.reactions.add(() -> new Response(429, "{\"message\": \"would violate the budget\"}"));
        cluster.then(() -> release("b"));
        cluster.then(() -> release("a"));

        Result result = cluster.npu("drain node-1 --chip 1 --grace-period 3");

        assertThat(cluster.writes)
                .map(ScriptedCluster.Write::request)
                .containsExactly(
                        "POST /api/v1/namespaces/ml/pods/a/eviction",
                        "POST /api/v1/namespaces/ml/pods/b/eviction",
                        "POST /api/v1/namespaces/ml/pods/a/eviction");
        JsonNode options = cluster.writes.get(0).body().path("deleteOptions");
        assertThat(options.at("/preconditions/uid").asString()).isEqualTo("uid-a");
        assertThat(options.path("gracePeriodSeconds").asInt()).isEqualTo(3);
        assertThat(result.err()).contains("cannot evict pod ml/a yet", "would violate the budget");
        assertThat(result.out()).endsWith("node/node-1 chip 1 drained\n");
    }

    @Test
    void itEvictsNothingUntilEveryPodHasItsFlag() {
        podOnChip1("plain", REPLICA, "");
        podOnChip1("bare", "labels: {}", "");
        podOnChip1("daemon", DAEMON, "");
        podOnChip1("scratch", REPLICA, "volumes: [{name: v, emptyDir: {}}]");

        assertThat(cluster.npu("drain node-1 --chip 1").err())
                .containsPattern("ml/bare .*--force")
                .containsPattern("ml/daemon .*--ignore-daemonsets")
                .containsPattern("ml/scratch .*--delete-emptydir-data");
        assertThat(cluster.writes).isEmpty();

        List.of("bare", "plain", "scratch").forEach(name -> cluster.then(() -> release(name)));
        Result result = cluster.npu("drain node-1 --chip 1 --force --ignore-daemonsets --delete-emptydir-data");
        assertThat(result.exitCode()).isZero();
        assertThat(result.err()).contains("ignoring pod ml/daemon");
        assertThat(cluster.writes).hasSize(3).noneMatch(write -> write.request().contains("daemon"));
    }

    @Test
    void aDryRunNamesThePodsAndChangesNothing() {
        claim("a", "node-1", "card-0", "{resource: pods, uid: uid-a}");
        pod("a", REPLICA, "");

        assertThat(cluster.npu("drain --dry-run node-1 --chip 0").out())
                .contains("chip 0 cordoned (dry run)", "evicting pod ml/a (dry run)");
        assertThat(cluster.npu("drain node-1 --chip 0 --dry-run=client").exitCode())
                .isZero();
        assertThat(cluster.writes).isEmpty();
    }

    @Test
    void itWaitsForATerminatingPodAndForThePluginToRelease() {
        podOnChip1("ending", "deletionTimestamp: '2026-01-01T00:00:00Z'", "");
        cluster.objects.report(
                "node-1",
                "25.5.0",
                "{claim: ml/gone, claimUid: g, device: share-1}",
                "{claim: ml/other, claimUid: o, device: card-0}");

        Result result = cluster.npu("drain node-1 --chip 1 --timeout 1ms");

        assertThat(result.exitCode()).isOne();
        assertThat(result.err()).contains("still used by the claims [ml/ending, ml/gone]");
        assertThat(cluster.writes).isEmpty();
    }

    @Test
    void itStopsWhenAReplacementTakesOverTheSameClaim() {
        String named = "resourceClaims: [{name: npu, resourceClaimName: common}]";
        claim("common", "node-1", "card-1", "");
        pod("old", REPLICA, named);
        cluster.then(() -> {
            pod("old", "deletionTimestamp: '2026-01-01T00:00:00Z'", named);
            pod("new", REPLICA, named);
        });

        assertThat(cluster.npu("drain node-1 --chip 1").err()).contains("new pod ml/new uses claim ml/common");
        assertThat(cluster.writes).hasSize(1);
    }

    @Test
    void aForbiddenEvictionEndsIt() {
        podOnChip1("a", REPLICA, "");
        cluster.reactions.add(() -> new Response(403, "{\"message\": \"pods/eviction is forbidden\"}"));

        assertThat(cluster.npu("drain node-1 --chip 1").err()).contains("error: pods/eviction is forbidden");
    }
}
