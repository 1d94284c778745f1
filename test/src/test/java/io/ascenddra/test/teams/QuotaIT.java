package io.ascenddra.test.teams;

import static io.ascenddra.test.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.test.cluster.Claim;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.FakeNodes;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import io.ascenddra.test.cluster.Placements;
import io.ascenddra.test.cluster.Pods;
import io.ascenddra.test.cluster.ScoringScheduler;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

@OnCluster
class QuotaIT {
    private static final String CORES = "npu.ascend-dra.io/cores";
    private static final String DRIVER = "--namespace=ascend-dra";

    private static final Claim ONE_PERCENT = Claim.share("cores: 1, memory: 1Gi");

    @AfterEach
    void removeQuotas(Cluster cluster) {
        cluster.kubectl("delete", "resourcequotas", "--all", "--all-namespaces");
    }

    private static String quota(String hard) {
        return "apiVersion: v1\nkind: ResourceQuota\nmetadata: {name: team}\nspec: {hard: {" + hard + "}}";
    }

    /** For 1% and 1Gi, on a node that does not exist. */
    private static String legacyPod(String name) {
        return Pods.pod(
                name,
                "nodeSelector: {place: nowhere}",
                "containers: [{name: main, image: none, resources: {limits: "
                        + "{huawei.com/vnpu-number: 1, huawei.com/vnpu-cores: 1, huawei.com/vnpu-memory.1Gi: 1}}}]");
    }

    private static void awaitUse(Namespace namespace, String key, String amount) {
        eventually()
                .untilAsserted(() -> assertThat(namespace.kubectl(
                                "get",
                                "resourcequotas",
                                "--output=jsonpath={.items[0].status.used." + key.replace(".", "\\.") + "}"))
                        .isEqualTo(amount));
    }

    /** As a client would, it asks again after any failure but the quota's refusal. */
    private static boolean isAdmitted(Namespace test, String manifest) {
        return eventually()
                .pollInSameThread()
                .until(
                        () -> {
                            try {
                                test.cluster()
                                        .client()
                                        .resource(manifest)
                                        .inNamespace(test.name())
                                        .create();
                                return Optional.of(true);
                            } catch (KubernetesClientException e) {
                                return e.getMessage().contains("exceeded quota")
                                        ? Optional.of(false)
                                        : Optional.<Boolean>empty();
                            }
                        },
                        Optional::isPresent)
                .orElseThrow();
    }

    @Test
    void cardsVnpusAndSharesCountByTheirSizeAndOnlyOnce(Namespace test) {
        test.kubectl("apply", "--filename=deploy/examples/teams/quota.yaml");
        awaitUse(test, CORES, "0");

        test.apply(
                Claim.cards(2).withIdlePods("cards"),
                Claim.vnpu("vir05_1c_8g").withIdlePods("vnpu"),
                Claim.share("cores: 75, memory: 27Gi").withIdlePods("share"));
        test.awaitRunning("cards", "vnpu", "share");

        awaitUse(test, CORES, "300");
        assertThat(test.tryApply(Claim.cards(1).withIdlePods("third")).failed())
                .contains("exceeded quota npus: npu.ascend-dra.io/cards is limited to 2, with 2 used and 1 requested");
        assertThat(test.tryApply(Claim.share("memory: 23Gi").asClaim("large")).failed())
                .contains("npu.ascend-dra.io/memory is limited to 112Gi, with 90Gi used and 23Gi requested");
        test.delete("cards");
        awaitUse(test, "npu.ascend-dra.io/cards", "0");
        test.apply(Claim.share("memory: 23Gi").asClaim("large"));
    }

    @Test
    void aQuotaThatWouldLimitNothingIsRefused(Namespace test) {
        assertThat(test.tryApply(quota("npu.ascend-dra.io/core: 1")).failed())
                .contains("npu.ascend-dra.io/core limits nothing");
        assertThat(test.tryApply(quota("requests.npu.ascend-dra.io/cards: 1")).failed())
                .contains("limits nothing");
        assertThat(test.tryApply(quota("npu.ascend-dra.io/memory: 64")).failed())
                .contains("give it a unit");
        assertThat(test.tryApply(quota("npu.ascend-dra.io/spare-memory: 64")).failed())
                .contains("spare-memory is under 1Mi");
        assertThat(test.tryApply(quota(CORES + ": 1").replace("{hard", "{scopes: [Terminating], hard"))
                        .failed())
                .contains("without scopes");
    }

    @Test
    void unusualClaimsGetNoMoreCardsThanTheQuota(Cluster cluster, Namespace test) {
        test.apply(quota("npu.ascend-dra.io/cards: 1, " + CORES + ": 150"), deviceClass("own-shares", "share"));
        awaitUse(test, CORES, "0");
        try {
            assertThat(test.tryApply(Claim.exactly(
                                            "deviceClassName: ascend-npu, count: 4, " + Claim.where("has(npu.model)"))
                                    .withIdlePods("four"))
                            .failed())
                    .contains("with 0 used and 4 requested");
            assertThat(test.tryApply(Claim.of(
                                            "{name: cards, exactly: {deviceClassName: ascend-npu, count: 3}}",
                                            "{name: minus, exactly: {deviceClassName: own-shares, capacity: {requests: {cores: -300, memory: 1Gi}}}}")
                                    .asClaim("negative"))
                            .failed())
                    .contains("cores is negative");

        } finally {
            cluster.kubectl("delete", "deviceclass", "own-shares");
        }
    }

    @Test
    void claimsThatWereAdmittedBeforeTheirClassExistedAreHeldToTheQuotaAtAllocation(Cluster cluster, Namespace test) {
        test.apply(quota("npu.ascend-dra.io/cards: 1"));
        awaitUse(test, "npu.ascend-dra.io/cards", "0");
        test.apply(Claim.exactly("deviceClassName: late").withIdlePods("one", "two"));
        eventually()
                .untilAsserted(() -> assertThat(test.kubectl("get", "resourceclaims", "--output=name")
                                .lines())
                        .hasSize(2));
        try {
            test.apply(deviceClass("late", "card"));

            eventually().untilAsserted(() -> assertThat(test.podsIn("Running")).hasSize(1));
            String refused = test.podsIn("Pending").get(0);
            test.awaitEvent(refused, "cards is limited to 1");
            test.delete(test.podsIn("Running").get(0));
            test.awaitRunning(refused);
        } finally {
            cluster.kubectl("delete", "deviceclass", "late");
        }
    }

    @Test
    void anotherPluginsKeyLimitsNativeClaimsAndOtherNames(Namespace test) {
        test.apply(quota("requests.huawei.com/Ascend910: 2"));
        awaitUse(test, "requests.huawei.com/Ascend910", "0");
        eventually()
                .untilAsserted(() -> assertThat(test.kubectl("get", "resourcequota/team", "--output=yaml"))
                        .contains("npu.ascend-dra.io/enforced"));
        test.apply(podAsking("named", "Ascend910"), podAsking("renamed", "npu"));
        test.awaitRunning("named", "renamed");

        for (String more :
                List.of(Claim.cards(1).asClaim("native"), podAsking("a", "npu"), podAsking("b", "Ascend910"))) {
            assertThat(test.tryApply(more).failed()).contains("Ascend910 is limited to 2, with 2 used and 1 requested");
        }
        test.delete("named");
        test.start("native", Claim.cards(1));

        test.kubectl("create", "role", "team", "--verb=create", "--resource=resourceclaimtemplates");
        test.kubectl("create", "rolebinding", "team", "--role=team", "--user=member");
        eventually()
                .untilAsserted(() -> assertThat(test.tryKubectl(
                                        Claim.cards(8).asTemplate("ascend-dra-0123456789abcdef"),
                                        "create",
                                        "--as=member",
                                        "--filename=-")
                                .failed())
                        .contains("templates of translated pods"));
    }

    private static String podAsking(String name, String resource) {
        return Pods.pod(
                name,
                "containers: [%s]"
                        .formatted(Pods.container("main", "", Pods.IDLE)
                                .replace("claims: []", "limits: {huawei.com/%s: 1}".formatted(resource))));
    }

    @Test
    void aQuotaThatIsMadeWhileNoControllerIsUpHolds(Cluster cluster, Namespace test) {
        cluster.scaleController(0);
        try {
            test.apply(quota("npu.ascend-dra.io/cards: 1"));
            test.apply(Claim.cards(1).withIdlePods("a", "b", "c"));
            for (String pod : List.of("a", "b", "c")) {
                test.awaitEvent(pod, "quota team limits NPUs, and ascend-dra-controller has not seen it yet");
            }
        } finally {
            cluster.scaleController(1);
        }

        eventually().untilAsserted(() -> assertThat(test.podsIn("Running")).hasSize(1));
        assertThat(test.podsIn("Pending")).hasSize(2).allSatisfy(pod -> test.awaitEvent(pod, "cards is limited to 1"));
    }

    private static String deviceClass(String name, String type) {
        return "apiVersion: resource.k8s.io/v1\nkind: DeviceClass\nmetadata: {name: %s}\nspec: {%s}"
                .formatted(name, Claim.where("npu.type == '" + type + "'"));
    }

    /** One test, since the controller's restarts and the life of a reservation take most of a minute between them. */
    @Test
    void accountsStayExactWhileControllersComeAndGo(Cluster cluster, Namespace test) throws Exception {
        Namespace other = new Namespace(cluster, "default");
        test.apply(quota(CORES + ": 150"));
        other.apply(quota(CORES + ": 1, count/resourceclaims.resource.k8s.io: 0"));
        awaitUse(test, CORES, "0");
        awaitUse(other, "count/resourceclaims.resource.k8s.io", "0");
        // Kubernetes checks its own quota after the webhooks, so this one is admitted here and never stored.
        assertThat(other.tryApply(ONE_PERCENT.asClaim("lost")).failed()).contains("count/resourceclaims");
        awaitUse(other, CORES, "1");
        try {
            withNoController(cluster, test);
            cluster.scaleController(2);

            assertThat(admittedAcrossAFailover(cluster, test)).isEqualTo(150);
            eventually()
                    .untilAsserted(() -> assertThat(test.kubectl("get", "resourceclaims", "--output=name")
                                    .lines())
                            .hasSize(150));
            awaitUse(test, CORES, "150");
            awaitUse(other, CORES, "0");
        } finally {
            cluster.client().pods().inNamespace(test.name()).delete();
            cluster.client()
                    .resources(ResourceClaim.class)
                    .inNamespace(test.name())
                    .delete();
            cluster.scaleController(1);
        }
    }

    /** Only a namespace with a quota waits for the controller, and the scheduler goes on without its scores. */
    private static void withNoController(Cluster cluster, Namespace limited) throws IOException {
        Namespace free = new Namespace(cluster, "kube-public");

        try (ScoringScheduler scheduler = new ScoringScheduler(cluster);
                FakeNodes nodes = FakeNodes.create(cluster, 2)) {
            Placements pods = scheduler.in(free);
            cluster.scaleController(0);
            try {
                free.apply(Claim.cards(1).asTemplate("card"));

                assertThat(limited.tryApply(ONE_PERCENT.asClaim("unchecked")).failed())
                        .contains("failed calling webhook");
                limited.tryKubectl(
                                Claim.exactly("deviceClassName: gpu.example.com")
                                                .withIdlePods("gpu") + "\n---\n"
                                        + Claim.exactly("deviceClassName: gpu.example.com")
                                                .asClaim("gpu"),
                                "create",
                                "--dry-run=server",
                                "--filename=-")
                        .succeeded();
                assertThat(pods.place("unscored", "card")).isIn(nodes.names());
            } finally {
                pods.clear();
                free.kubectl("delete", "resourceclaimtemplates", "--all");
                cluster.kubectl("scale", DRIVER, "deployment/ascend-dra-controller", "--replicas=2");
            }
        }
    }

    private static long admittedAcrossAFailover(Cluster cluster, Namespace test) throws Exception {
        String leader = cluster.kubectl(
                "get", "lease", "ascend-dra-controller", DRIVER, "--output=jsonpath={.spec.holderIdentity}");

        CountDownLatch underWay = new CountDownLatch(20);
        ExecutorService clients = Executors.newFixedThreadPool(200);
        try {
            List<Future<Boolean>> requests = IntStream.range(0, 200)
                    .mapToObj(i -> clients.submit(() -> {
                        boolean admitted = isAdmitted(
                                test, i % 2 == 0 ? ONE_PERCENT.asClaim("claim-" + i) : legacyPod("pod-" + i));
                        underWay.countDown();
                        return admitted;
                    }))
                    .toList();
            assertThat(underWay.await(3, TimeUnit.MINUTES)).isTrue();
            cluster.client()
                    .pods()
                    .inNamespace("ascend-dra")
                    .withName(leader)
                    .withGracePeriod(0)
                    .delete();
            long admitted = 0;
            for (Future<Boolean> request : requests) {
                admitted += request.get() ? 1 : 0;
            }
            return admitted;
        } finally {
            clients.shutdownNow();
        }
    }
}
