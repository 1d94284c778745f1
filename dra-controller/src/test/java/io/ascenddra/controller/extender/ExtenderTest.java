package io.ascenddra.controller.extender;

import static io.ascenddra.controller.TestClaims.YAML;
import static io.ascenddra.controller.TestClaims.allocated;
import static io.ascenddra.controller.TestClaims.ask;
import static io.ascenddra.controller.TestClaims.claim;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.request.NpuClaim;
import io.ascenddra.allocation.request.PendingPod;
import io.ascenddra.api.node.ChipLabels;
import io.ascenddra.controller.TestClaims;
import io.ascenddra.controller.TestNode;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodResourceClaim;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.json.JsonMapper;

class ExtenderTest {
    private static final String CARD = ask("card", 1, "", "true");
    private static final String SPREAD = "'npu.ascend-dra.io/node-packing': spread";

    private final Map<String, NodeDevices> nodes = new TreeMap<>();
    private final Map<String, ResourceClaim> claims = new HashMap<>();
    private final NodeScorer scorer = new NodeScorer(
            TestClaims.RESOLVER,
            node -> Optional.ofNullable(nodes.get(node)),
            (namespace, name) -> Optional.ofNullable(claims.get(name)).map(NpuClaim::of));
    private Instant now = Instant.EPOCH;

    private void node(String name, String... devices) {
        nodes.put(name, TestNode.of(4, "910B4").named(name).allocated(devices).build());
    }

    private Pod pod(String name, String ask, String annotations, String spec) {
        claims.put(name, claim(name, ask));
        return YAML.unmarshal("""
                metadata: {namespace: ml, name: %s, uid: u, annotations: {%s}}
                spec: {resourceClaims: [{name: npu, resourceClaimTemplateName: t}], %s}
                status: {resourceClaimStatuses: [{name: npu, resourceClaimName: %s}]}
                """.formatted(name, annotations, spec, name), Pod.class);
    }

    private List<String> rank(String name, String ask, String annotations) {
        return scorer.rank(
                PendingPod.of(pod(name, ask, annotations, "")).orElseThrow(), List.copyOf(nodes.keySet()), now);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '"', textBlock = """
            ""                                                    => c b a
            npu.ascend-dra.io/node-packing: Spread                => a b c
            huawei.com/vnpu-pod-node-scheduler-policy: spread     => a b c
            hami.io/node-scheduler-policy: binpack                => c b a
            npu.ascend-dra.io/chip-packing: spread                => c b a
            """)
    void cardsGoToTheFullestNodeUnlessThePodAsksToBeSpread(String annotation, String order) {
        node("a");
        node("b", "card-3");
        node("c", "card-3", "card-2");

        assertThat(String.join(" ", rank("p", CARD, annotation))).isEqualTo(order);
    }

    @Test
    void aVnpuJoinsASplitChipThatHasRoomForItsSizeRatherThanAFullerNode() {
        node("full", "card-3", "card-2", "card-1");
        node("half", "vnpu-0-vir10-3c-16g-0");
        node("quarter-left", "vnpu-0-vir10-3c-16g-0", "vnpu-0-vir05-1c-8g-0");

        assertThat(rank("small", ask("partition", 1, "", "true"), "")).containsExactly("quarter-left", "half", "full");
        now = now.plusSeconds(6);
        assertThat(rank("large", ask("partition", 1, "memory: 10Gi", "true"), ""))
                .startsWith("half");
    }

    @Test
    void aShareTakesTheSmallestGapThatHoldsIt() {
        for (int cores : List.of(20, 60, 80)) {
            nodes.put(
                    "at-" + cores,
                    TestNode.of(4, "910B4")
                            .named("at-" + cores)
                            .allocated(Map.of("cores", (long) cores), "share-0")
                            .build());
        }

        assertThat(rank("p", ask("share", 1, "cores: 30, memory: 1Gi", "true"), ""))
                .containsExactly("at-60", "at-20", "at-80");
    }

    @Test
    void aBurstIsSpreadBeforeAnyClaimShowsWhereItWent() {
        node("a");
        node("b");

        assertThat(Stream.of("p", "p", "q", "r")
                        .map(pod -> rank(pod, CARD, SPREAD).get(0)))
                .containsExactly("a", "a", "b", "a");
    }

    @Test
    void anAssumedPlacementEndsWhenItsClaimIsAllocated() {
        node("a");
        node("b");
        rank("p", CARD, SPREAD);

        claims.put("p", allocated(claims.get("p"), "b", "card-3"));
        node("b", "card-3");

        assertThat(rank("q", CARD, "")).containsExactly("b", "a");
    }

    @Test
    void aPodWithNoNpuOrWithPreferencesOfItsOwnIsLeftToTheScheduler() {
        node("a");
        String preference =
                "affinity: {podAntiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1}]}}";

        assertThat(rank("p", ask("gpu", 1, "", "true"), "")).isEmpty();
        assertThat(new ExtenderArgs(pod("q", CARD, "", preference), List.of("a"), false).podToRank())
                .isEmpty();
    }

    /** Volcano's are the shapes of PrioritizeRequest and PrioritizeResponse in its release 1.15.1. */
    @ParameterizedTest
    @CsvSource(delimiterString = "=>", textBlock = """
            {"Pod": POD, "Nodes": null, "NodeNames": ["a", "b", "no-npu"]} => 200 => [{"Host": "a", "Score": 9}, {"Host": "b", "Score": 10}, {"Host": "no-npu", "Score": 0}]
            {"Pod": POD, "Nodes": {"metadata": {}, "items": [{"metadata": {"name": "b"}, "spec": {}}]}, "NodeNames": null} => 200 => [{"Host": "b", "Score": 10}]
            {"task": {"UID": "u", "Name": "p", "NodeName": "", "Status": 1, "Pod": POD}, "nodes": [{"Name": "a", "Node": {"metadata": {"name": "a"}}, "Tasks": {"t": {"Name": "other"}}}, {"Name": "b", "Idle": {"MilliCPU": 1e3}}]} => 200 => {"nodeScore": {"a": 2250, "b": 2500}, "errorMessage": ""}
            {"task": {"Pod": {"metadata": {}, "spec": {}}}, "nodes": null} => 200 => {"nodeScore": {}, "errorMessage": ""}
            {"NodeNames": ["a"]} => 400 => {"error": "cannot read the request: it has no pod; send kube-scheduler's ExtenderArgs or Volcano's PrioritizeRequest"}
            null => 400 => {"error": "cannot read the request: it is not a JSON object"}
            """)
    void oneEndpointAnswersEachSchedulerInItsOwnProtocol(String question, int status, String answer) throws Exception {
        node("a");
        node("b", "card-3");
        String body = question.replace("POD", YAML.asJson(pod("p", CARD, "", "")));

        HttpResponse<String> response = post(body);

        assertThat(JsonMapper.shared().readTree(response.body()))
                .isEqualTo(JsonMapper.shared().readTree(answer));
        assertThat(response.statusCode()).isEqualTo(status);
    }

    @Test
    void aRequestPastALimitIsRefusedAndWhatIsOnlySkippedIsNot() throws Exception {
        String many = "{},".repeat(2_000_000) + "{}";
        String names =
                IntStream.range(0, 20_001).mapToObj(i -> "\"n" + i + "\"").collect(joining(","));
        String args =
                "{\"Pod\": {\"metadata\": {}, \"spec\": {\"containers\": [%s]}}, \"NodeNames\": [%s], \"nodes\": [{\"Tasks\": [%s]}]}";

        assertThat(post(args.formatted(many, "", "")).statusCode()).isEqualTo(413);
        assertThat(post(args.formatted("", names, "")).statusCode()).isEqualTo(413);
        assertThat(post(args.formatted("", "", many)).statusCode()).isEqualTo(200);
    }

    @Test
    void twoClaimsOfOnePodThatNameARequestAlikeAreScoredWithTheirOwnSizes() {
        node("room-for-both", "vnpu-0-vir05-1c-8g-0", "card-1", "card-2");
        node(
                "two-quarters",
                "vnpu-0-vir10-3c-16g-0",
                "vnpu-0-vir05-1c-8g-0",
                "vnpu-1-vir10-3c-16g-0",
                "vnpu-1-vir05-1c-8g-0",
                "card-2",
                "card-3");
        Pod pod = pod("small", ask("partition", 1, "", "true"), "", "");
        claims.put("large", claim("large", ask("partition", 1, "memory: 10Gi", "true")));
        pod.getSpec().getResourceClaims().add(new PodResourceClaim("second", "large", null));

        assertThat(scorer.rank(PendingPod.of(pod).orElseThrow(), List.copyOf(nodes.keySet()), now))
                .startsWith("room-for-both");
    }

    @Test
    void aChipThatIsWithheldByLabelIsNotFree() {
        node("idle");
        nodes.put(
                "one-left",
                TestNode.of(4, "910B4")
                        .named("one-left")
                        .allocated("card-3", "card-2")
                        .labelled(ChipLabels.key(1), "rma")
                        .build());
        node("two-left", "card-3", "card-2");

        assertThat(rank("p", ask("card", 2, "", "true"), "")).containsExactly("two-left", "idle", "one-left");
    }

    @Test
    void aCallWithoutTheTokenGetsNoScores() throws Exception {
        for (String path : List.of("/prioritize", "/other/prioritize")) {
            assertThat(post(path, "{}").statusCode()).as(path).isEqualTo(401);
        }
    }

    private HttpResponse<String> post(String body) throws Exception {
        return post("/token/prioritize", body);
    }

    private HttpResponse<String> post(String path, String body) throws Exception {
        try (ExtenderServer server =
                ExtenderServer.start(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), "token", scorer)) {
            return HttpClient.newHttpClient()
                    .send(
                            HttpRequest.newBuilder(URI.create("http://localhost:" + server.port() + path))
                                    .POST(HttpRequest.BodyPublishers.ofString(body))
                                    .build(),
                            HttpResponse.BodyHandlers.ofString());
        }
    }
}
