package io.ascenddra.controller.quota;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ascenddra.allocation.request.Demand;
import io.ascenddra.allocation.request.NpuClaim;
import io.ascenddra.allocation.selector.CostBudget;
import io.ascenddra.api.Fixtures;
import io.ascenddra.controller.MockCluster;
import io.ascenddra.controller.TestClaims;
import io.ascenddra.controller.TestNode;
import io.ascenddra.controller.cache.ClusterCache;
import io.ascenddra.daemon.RetryLaterException;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class QuotaAdmissionTest {
    @AutoClose
    private final MockCluster cluster = new MockCluster();

    private ClusterCache cache;
    private QuotaAdmission quotas;

    @BeforeEach
    void limitToOneCard() {
        cluster.addNode("node-1", Fixtures.chips(4, "910B4"));
        cluster.client.resource(TestClaims.deviceClass("card")).create();
        cluster.create(
                "{apiVersion: v1, kind: ResourceQuota, metadata: {namespace: ml, name: team}, spec: {hard: {npu.ascend-dra.io/cards: 1}}}");
        cache = cluster.cache(TestNode.V1_34);
        quotas = new QuotaAdmission(cluster.client, MockCluster.NAMESPACE, Fixtures.DEFAULTS, cache, cluster.skipped);
    }

    private void admit(ResourceClaim claim) {
        Demand resolved = cache.resolver().resolve(Demand.of(claim), new CostBudget());
        quotas.admit(NpuClaim.of(claim), resolved, cache::knownDevices, false, false);
    }

    private static NpuClaim given(String name, String device) {
        return NpuClaim.of(
                TestClaims.allocated(TestClaims.claim(name, "deviceClassName: made-later"), "node-1", device));
    }

    @Test
    void claimsThatWereAdmittedAtNoChargeAreCheckedAgainAtAllocation() {
        admit(TestClaims.claim("a", "deviceClassName: made-later"));
        admit(TestClaims.claim("b", "deviceClassName: made-later"));

        quotas.admitAllocation(given("a", "card-0"), false);
        quotas.admitAllocation(given("a", "card-1"), false);

        assertThatThrownBy(() -> quotas.admitAllocation(given("b", "card-2"), false))
                .hasMessageStartingWith("exceeded quota team: npu.ascend-dra.io/cards is limited to 1, with 1 used");
    }

    @Test
    void aPodIsChargedForItsExtendedResources() {
        Pod pod = TestClaims.YAML.unmarshal(
                "metadata: {namespace: ml, name: p}\nspec: {containers: [{resources: {limits: {deviceclass.resource.kubernetes.io/card: 2}}}]}",
                Pod.class);

        assertThatThrownBy(() -> quotas.admit(pod, false)).hasMessageContaining("with 0 used and 2 requested");
    }

    @ParameterizedTest
    @CsvSource({"429, 429", "500, 503"})
    void aQuotaThatCannotBeCheckedIsRetryable(int failure, int answer) {
        cluster.fail("POST .*/leases", failure);

        assertThatThrownBy(() -> admit(TestClaims.claim("c", "deviceClassName: card")))
                .isInstanceOfSatisfying(
                        RetryLaterException.class, e -> assertThat(e.status()).isEqualTo(answer));
    }

    @ParameterizedTest
    @ValueSource(ints = {409, 429, 500})
    void theStatusIsWrittenOnceTheApiServerAcceptsIt(int failure) {
        cluster.client.resource(TestClaims.claim("c", "deviceClassName: card")).create();
        QuotaStatusReconciler reconciler = new QuotaStatusReconciler(cluster.client, quotas, cluster.skipped);
        cluster.fail("PATCH .*/status", failure);
        assertThat(reconciler.reconcile()).isFalse();

        cluster.recover();
        reconciler.reconcile();
        assertThat(cluster.client
                        .resourceQuotas()
                        .inNamespace("ml")
                        .withName("team")
                        .get()
                        .getStatus()
                        .getUsed())
                .containsEntry("npu.ascend-dra.io/cards", new Quantity("1"));
    }

    @Test
    void noQuotaIsMarkedAsEnforcedBeforeTheWebhooksCoverItsNamespace() {
        cluster.create("""
                apiVersion: admissionregistration.k8s.io/v1
                kind: ValidatingWebhookConfiguration
                metadata: {name: ascend-dra}
                webhooks: [{name: quotas.npu.ascend-dra.io}, {name: new-quotas.npu.ascend-dra.io}, {name: allocations.npu.ascend-dra.io}]
                """);
        QuotaStatusReconciler reconciler = new QuotaStatusReconciler(cluster.client, quotas, cluster.skipped);
        AtomicInteger quotaWrites = new AtomicInteger();
        cluster.fail("PATCH .*/status", () -> {
            quotaWrites.incrementAndGet();
            return 500;
        });
        cluster.fail("PATCH .*/validatingwebhookconfigurations/.*", 500);

        assertThatThrownBy(reconciler::reconcile).isInstanceOf(KubernetesClientException.class);

        assertThat(quotaWrites).hasValue(0);
    }
}
