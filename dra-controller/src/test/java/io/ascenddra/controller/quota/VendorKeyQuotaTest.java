package io.ascenddra.controller.quota;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.ascenddra.allocation.request.Demand;
import io.ascenddra.allocation.request.NpuClaim;
import io.ascenddra.allocation.selector.CostBudget;
import io.ascenddra.api.Fixtures;
import io.ascenddra.controller.MockCluster;
import io.ascenddra.controller.TestClaims;
import io.ascenddra.controller.TestNode;
import io.ascenddra.controller.cache.ClusterCache;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A namespace that only another plugin's resource limits. Its chips are 910B4. */
class VendorKeyQuotaTest {
    private static final String ONE_CHIP = "hard: {requests.huawei.com/Ascend910: 1}";
    private static final String FULL = "requests.huawei.com/Ascend910 is limited to 1, with 1 used";

    @AutoClose
    private final MockCluster cluster = new MockCluster();

    private ClusterCache cache;
    private QuotaAdmission quotas;

    private void limit(String spec) {
        cluster.addNode("node-1", Fixtures.chips(4, "910B4"));
        cluster.client.resource(TestClaims.deviceClass("card")).create();
        cluster.create("{apiVersion: v1, kind: ResourceQuota, metadata: {namespace: ml, name: team}, spec: {%s}}"
                .formatted(spec));
        cluster.create("""
                apiVersion: resource.k8s.io/v1
                kind: ResourceClaimTemplate
                metadata: {namespace: ml, name: card}
                spec: {spec: {devices: {requests: [{name: npu, exactly: {deviceClassName: card}}]}}}
                """);
        cache = cluster.cache(TestNode.V1_34);
        quotas = new QuotaAdmission(cluster.client, MockCluster.NAMESPACE, Fixtures.DEFAULTS, cache, cluster.skipped);
    }

    /** A pod that asked for one of this resource. Its claim {@code npu-0} has the pod's name. */
    private static Pod translated(String name, String resource, String phase) {
        return TestClaims.YAML.unmarshal("""
                metadata:
                  namespace: ml
                  name: %1$s
                  uid: %1$s
                  annotations: {npu.ascend-dra.io/translated: '{"version":1,"containers":{"main":{"huawei.com/%2$s":1}}}'}
                spec:
                  priorityClassName: high
                  resourceClaims: [{name: npu-0, resourceClaimTemplateName: card}]
                  containers: [{name: main, resources: {claims: [{name: npu-0}]}}]
                status: {phase: %3$s, resourceClaimStatuses: [{name: npu-0, resourceClaimName: %1$s}]}
                """.formatted(name, resource, phase), Pod.class);
    }

    private Pod store(Pod pod) {
        Pod stored = cluster.client.resource(pod).create();
        return stored.getStatus() == null
                ? cluster.client
                        .resource(stored.edit().withStatus(pod.getStatus()).build())
                        .updateStatus()
                : stored;
    }

    private static ResourceClaim cards(String name, int count) {
        return TestClaims.claim(name, "deviceClassName: card, count: " + count);
    }

    private static ResourceClaim ownedBy(Pod pod, ResourceClaim claim) {
        claim.getMetadata().setAnnotations(Map.of("resource.kubernetes.io/pod-claim-name", "npu-0"));
        claim.getMetadata()
                .setOwnerReferences(List.of(new OwnerReference(
                        "v1",
                        true,
                        true,
                        "Pod",
                        pod.getMetadata().getName(),
                        pod.getMetadata().getUid())));
        return claim;
    }

    private static NpuClaim allocatedFor(Pod pod, ResourceClaim claim) {
        return allocatedFor(pod, claim, "card-1");
    }

    private static NpuClaim allocatedFor(Pod pod, ResourceClaim claim, String... devices) {
        return NpuClaim.of(TestClaims.allocated(claim, "node-1", devices)
                .edit()
                .editStatus()
                .addNewReservedFor(
                        null,
                        pod.getMetadata().getName(),
                        "pods",
                        pod.getMetadata().getUid())
                .endStatus()
                .build());
    }

    private Throwable refusalOf(ResourceClaim claim) {
        Demand resolved = cache.resolver().resolve(Demand.of(claim), new CostBudget());
        return catchThrowable(() -> quotas.admit(NpuClaim.of(claim), resolved, cache::knownDevices, false, true));
    }

    private Throwable refusalOf(Pod pod) {
        return catchThrowable(() -> quotas.admit(pod, true));
    }

    @Test
    void aNativeClaimAndAnotherNameCountAgainstTheKey() {
        limit(ONE_CHIP);
        assertThat(refusalOf(cards("two", 2)))
                .hasMessageContainingAll("with 0 used and 2 requested", "also counts the claims");
        assertThat(refusalOf(cards("one", 1))).isNull();
        assertThat(refusalOf(translated("p", "npu", "Pending"))).isNull();

        cluster.client.resource(cards("one", 1)).create();

        assertThat(refusalOf(translated("p", "npu", "Pending"))).hasMessageContaining(FULL);
        assertThat(refusalOf(translated("p", "Ascend910", "Pending"))).hasMessageContaining(FULL);
    }

    @Test
    void borrowersAndOtherClaimsEachCountAgainstTheirOwnKey() {
        cluster.client.resource(TestClaims.deviceClass("spare")).create();
        limit("hard: {requests.huawei.com/Ascend910: 1, npu.ascend-dra.io/spare-memory: 8Gi}");

        cluster.client.resource(borrower("first", 6)).create();

        assertThat(refusalOf(borrower("fits", 2))).isNull();
        assertThat(refusalOf(borrower("large", 3)))
                .hasMessageContaining("spare-memory is limited to 8Gi, with 6Gi used and 3Gi requested");
        assertThat(refusalOf(cards("one", 1))).isNull();
        assertThat(refusalOf(cards("two", 2))).hasMessageContaining("with 0 used and 2 requested");
    }

    private static ResourceClaim borrower(String name, int gib) {
        return TestClaims.claim(name, TestClaims.ask("spare", 1, "memory: " + gib + "Gi", "true"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"Ascend910", "npu"})
    void aTranslatedPodAndItsClaimCountOnce(String resource) {
        limit(ONE_CHIP);
        assertThat(refusalOf(translated("p", resource, "Pending"))).isNull();
        Pod pod = store(translated("p", resource, "Pending"));
        ResourceClaim claim = ownedBy(pod, cards("p", 1));
        assertThat(refusalOf(claim)).isNull();
        claim = cluster.client.resource(claim).create();

        quotas.admitAllocation(allocatedFor(pod, claim), true);

        assertThat(refusalOf(cards("more", 1))).hasMessageContaining(FULL);
    }

    @Test
    void aClaimThatOnlySaysItIsATranslatedPodsIsCharged() {
        limit(ONE_CHIP);
        Pod pod = store(translated("p", "Ascend910", "Running"));

        assertThat(refusalOf(ownedBy(pod, cards("copy", 1)))).hasMessageContaining(FULL);
    }

    @Test
    void theClaimOfAPodThatHasEndedIsFreeUntilAnotherPodIsAllocatedIt() {
        limit(ONE_CHIP);
        Pod ended = store(translated("ended", "Ascend910", "Succeeded"));
        ResourceClaim left =
                cluster.client.resource(ownedBy(ended, cards("ended", 1))).create();
        assertThat(refusalOf(translated("p", "Ascend910", "Pending"))).isNull();
        Pod running = store(translated("p", "Ascend910", "Running"));
        quotas.admitAllocation(allocatedFor(running, ownedBy(running, cards("p", 1))), false);

        assertThatThrownBy(() -> quotas.admitAllocation(allocatedFor(running, left), true))
                .hasMessageContaining(FULL);
    }

    @Test
    void translatedPodsThatWereNeverCheckedAreAllocatedUpToTheLimit() {
        limit(ONE_CHIP);
        Pod first = store(translated("a", "Ascend910", "Pending"));
        Pod second = store(translated("b", "Ascend910", "Pending"));

        quotas.admitAllocation(allocatedFor(first, ownedBy(first, cards("a", 1))), false);

        assertThatThrownBy(() -> quotas.admitAllocation(allocatedFor(second, ownedBy(second, cards("b", 1))), true))
                .hasMessageContaining(FULL);
    }

    @Test
    void aLargerClaimInPlaceOfATranslatedPodsIsNotAllocated() {
        limit(ONE_CHIP);
        Pod pod = store(translated("p", "Ascend910", "Pending"));
        NpuClaim larger = allocatedFor(pod, ownedBy(pod, cards("p", 2)), "card-0", "card-1");

        assertThatThrownBy(() -> quotas.admitAllocation(larger, true)).hasMessageContaining("is limited to 1");
    }

    @Test
    void aClaimOfSeveralKindsInPlaceOfATranslatedPodsCountsUnderEveryName() {
        limit("hard: {requests.huawei.com/Ascend910: 0, requests.huawei.com/Ascend910B4: 2}");
        Pod pod = store(translated("p", "Ascend910B4", "Pending"));
        NpuClaim mixed = allocatedFor(pod, ownedBy(pod, cards("p", 2)), "card-0", "share-1");

        assertThatThrownBy(() -> quotas.admitAllocation(mixed, true)).hasMessageContaining("Ascend910 is limited to 0");
    }

    @Test
    void aNameWithALimitOfItsOwnCountsOnlyAgainstThat() {
        limit("hard: {requests.huawei.com/Ascend910: 0, requests.huawei.com/Ascend910B4: 1}");

        assertThat(refusalOf(translated("p", "Ascend910B4", "Pending"))).isNull();
        assertThat(refusalOf(cards("c", 1))).hasMessageContaining("Ascend910 is limited to 0");
        Pod pod = store(translated("p", "Ascend910B4", "Pending"));
        quotas.admitAllocation(allocatedFor(pod, ownedBy(pod, cards("p", 1))), true);
    }

    @Test
    void aScopedKeyCountsAClaimByThePodThatItIsAllocatedFor() {
        limit(
                "hard: {requests.huawei.com/Ascend910: 0}, scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [high]}]}");
        Pod pod = store(translated("p", "npu", "Pending"));

        assertThat(refusalOf(cards("c", 1))).isNull();
        assertThatThrownBy(() -> quotas.admitAllocation(allocatedFor(pod, cards("c", 1)), true))
                .hasMessageContaining("is limited to 0");
    }

    @Test
    void besideAKeyOfThisDriverTheKeyCountsOnlyItsOwnName() {
        limit("hard: {requests.huawei.com/Ascend910: 1, npu.ascend-dra.io/cards: 3}");

        assertThat(refusalOf(cards("c", 3))).isNull();
        assertThat(refusalOf(cards("c", 4))).hasMessageContaining("cards is limited to 3");
    }
}
