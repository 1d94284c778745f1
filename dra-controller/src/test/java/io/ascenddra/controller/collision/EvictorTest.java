package io.ascenddra.controller.collision;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.allocation.request.Demand;
import io.ascenddra.allocation.request.NpuClaim;
import io.ascenddra.allocation.request.PodRef;
import io.ascenddra.controller.MockCluster;
import io.ascenddra.daemon.EventSpec;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EvictorTest {
    @AutoClose
    private final MockCluster cluster = new MockCluster();

    private final Evictor evictor = new Evictor(cluster.client, cluster.events::add);

    private NpuClaim claimOfAPendingPod(String ownerReferences) {
        return claimOfAPod("Pending", ownerReferences);
    }

    private NpuClaim claimOfAPod(String phase, String ownerReferences) {
        cluster.create(
                "{apiVersion: v1, kind: Pod, metadata: {namespace: ml, name: p, ownerReferences: [%s]}, status: {phase: %s}}"
                        .formatted(ownerReferences, phase));
        PodRef pod = new PodRef(
                "ml",
                "p",
                cluster.client
                        .pods()
                        .inNamespace("ml")
                        .withName("p")
                        .get()
                        .getMetadata()
                        .getUid());
        return new NpuClaim(
                "ml",
                "c",
                "c",
                Demand.NONE,
                new NpuClaim.Allocation("n", null, List.of(), List.of(pod), false),
                new NpuClaim.Owner(pod, "npu"));
    }

    @ParameterizedTest
    @ValueSource(ints = {409, 429, 500})
    void anEvictionThatFailsIsTriedAgainAndReportedOnlyOnceItSucceeds(int status) {
        NpuClaim claim = claimOfAPendingPod("{kind: ReplicaSet, name: r, controller: true}");
        cluster.fail("POST .*/eviction", status);
        assertThat(evictor.repair(claim, "taken")).isFalse();
        assertThat(cluster.events).isEmpty();

        cluster.recover();
        assertThat(evictor.repair(claim, "taken")).isTrue();
        assertThat(cluster.events)
                .singleElement()
                .extracting(EventSpec::message)
                .asString()
                .contains("the pod was evicted");
    }

    @Test
    void aPodThatNothingRecreatesIsNotEvicted() {
        cluster.fail("POST .*/eviction", 500);

        assertThat(evictor.repair(claimOfAPendingPod(""), "taken")).isTrue();
        assertThat(cluster.events)
                .singleElement()
                .extracting(EventSpec::message)
                .asString()
                .contains("the pod stays Pending", "delete the pod, then create this pod again from its manifest");
    }

    @Test
    void aRunningPodIsEvictedAsABorrowerButNotForACollision() {
        NpuClaim claim = claimOfAPod("Running", "");
        cluster.fail("POST .*/eviction", 429);
        assertThat(evictor.repair(claim, "taken")).isTrue();
        assertThat(evictor.evictBorrowers(claim, "lending is off")).isFalse();
        assertThat(cluster.events).isEmpty();

        cluster.recover();
        assertThat(evictor.evictBorrowers(claim, "lending is off")).isTrue();
        assertThat(cluster.events)
                .map(event -> event.reason() + " " + event.message())
                .containsExactly(
                        "NpuSpareReclaimed claim ml/c: its spare capacity is taken back, because lending is off");
    }
}
