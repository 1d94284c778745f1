package io.ascenddra.test.chart;

import static io.ascenddra.test.chart.Request.VERSION;
import static io.ascenddra.test.chart.Request.card;
import static io.ascenddra.test.chart.Request.config;
import static io.ascenddra.test.chart.Request.dryRun;
import static io.ascenddra.test.chart.Request.share;
import static io.ascenddra.test.chart.Request.vnpu;
import static io.ascenddra.test.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.ascenddra.test.cluster.Claim;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Command;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Tests the chart's admission policies on new claims, in the dynamic layout. */
@OnCluster
class AdmissionIT {
    private static final Request SHARE = share("memory: 8Gi");
    private static final Request SPARE = Request.spare("memory: 8Gi");
    private static final Request THIRD = share("cores: 30, memory: 8Gi");

    @BeforeAll
    static void admissionHasLearntTheLayout(Cluster cluster) {
        eventually().untilAsserted(() -> share("").submitInEveryForm(cluster).failed());
    }

    static Stream<Arguments> impossibleRequests() {
        return Stream.of(
                arguments(share(""), "a share needs a memory quota; add capacity.requests.memory"),
                arguments(share("cores: 30"), "a share needs a memory quota"),
                arguments(Request.spare(""), "spare capacity is lent by memory; add"),
                arguments(Request.spare("cores: 1, memory: 8Gi"), "cannot honour capacity.requests.cores; remove"),
                arguments(SPARE.withPolicy("fixed-share"), "cannot honour policy fixed-share"),
                arguments(
                        SPARE.withParameters(VERSION + ", kind: ShareConfig, latencySensitive: true"),
                        "cannot honour latencySensitive"),
                arguments(
                        SPARE.withParameters(VERSION + ", kind: ShareConfig, lend: false"),
                        "cannot honour lend: false"),
                arguments(SHARE.withParameters(VERSION + ", kind: ShareConfig, lend: 0"), "lend is not a boolean"),
                arguments(share("memory: 8192"), "memory is 8192 bytes, which is under 1Mi; give it a unit"),
                arguments(vnpu("memory: 500m"), "memory is 500m bytes"),
                arguments(share("cores: 101, memory: 8Gi"), "cores is 101, but it is a percentage of one chip; give"),
                arguments(share("cores: 500m, memory: 8Gi"), "cores is 500m"),
                arguments(share("cores: -1, memory: 8Gi"), "cores is -1"),
                arguments(card("cores: 200"), "cores is 200"),
                arguments(share("memory: 8Gi, processes: 41"), "processes is 41, but a chip guarantees 40"),
                arguments(
                        THIRD.withParameters(VERSION + ", kind: ShareConfig, latencySensitive: 1"),
                        "latencySensitive is not a boolean"),
                arguments(share("memory: 8Gi, tenants: 2"), "a share is always one tenant; leave tenants out"),
                arguments(share("memory: 8Gi, aiCores: 2"), "named aiCores; use one of cores, memory, tenants"),
                arguments(share("Memory: 8Gi, memory: 8Gi"), "ascend-share has no capacity named Memory"),
                arguments(vnpu("aicores: 5"), "named aicores; use one of cores, memory, aiCores, aiCpus, video"),
                arguments(share("memory: 8Gi, seats: 2"), "a request takes one seat or none"),
                arguments(card("tenants: 1"), "ascend-npu has no capacity named tenants"),
                arguments(SHARE.withPolicy("fixed-share"), "policy fixed-share needs a share of the cores; add"),
                arguments(share("cores: 0, memory: 8Gi").withPolicy("Elastic"), "policy elastic needs a share"),
                arguments(SHARE.withPolicy("best-effort").withPolicy("elastic"), "policy elastic needs a share"),
                arguments(
                        SHARE.withConfig(config("", VERSION + ", kind: ShareConfig, policy: elastic")),
                        "policy elastic needs a share"),
                arguments(THIRD.withPolicy("best-effort"), "remove capacity.requests.cores, or use elastic"));
    }

    static Stream<Arguments> wrongParameters() {
        return Stream.of(
                arguments(THIRD.withParameters("kind: ShareConfig"), "use npu.ascend-dra.io/v1alpha1"),
                arguments(THIRD.withParameters("apiVersion: v1, kind: ShareConfig"), "apiVersion is missing or"),
                arguments(THIRD.withParameters(VERSION), "kind is missing or unknown; use ShareConfig or CardConfig"),
                arguments(THIRD.withParameters(VERSION + ", kind: [1]"), "kind is missing or unknown"),
                arguments(
                        THIRD.withParameters(VERSION + ", kind: ShareConfig, polcy: elastic"),
                        "ShareConfig has no field polcy; it has only policy, latencySensitive, lend"),
                arguments(THIRD.withPolicy("burst"), "use fixed-share, elastic or best-effort"),
                arguments(THIRD.withPolicy("3"), "the policy is unknown"),
                arguments(
                        card("").withParameters(VERSION + ", kind: CardConfig, shared: 'true'"),
                        "shared is not a boolean; write true or false"),
                arguments(card("").withPolicy("elastic"), "ShareConfig applies only to requests for ascend-share"),
                arguments(
                        vnpu("").withParameters(VERSION + ", kind: CardConfig, shared: true"),
                        "CardConfig applies only to requests for ascend-npu"));
    }

    @ParameterizedTest
    @MethodSource({"impossibleRequests", "wrongParameters"})
    void aClaimThatCannotWorkIsRefusedWithTheRequestTheCauseAndTheRemedy(
            Request request, String complaint, Cluster cluster) {
        assertThat(request.submitInEveryForm(cluster).failed().lines())
                .hasSize(Request.FORMS)
                .allSatisfy(line -> assertThat(line).contains("request npu", complaint));
    }

    /** Where All crashes the scheduler, a second policy refuses it too, and the API server reports either. */
    @Test
    void onlyCardsCanBeAskedForAllAtOnce(Cluster cluster) {
        Map.of(
                        vnpu(""),
                        "a container can use only one vNPU; leave",
                        SHARE,
                        "a chip offers shares only on demand; give a count")
                .forEach((request, complaint) -> assertThat(request.with("allocationMode: All")
                                .submitInEveryForm(cluster)
                                .failed()
                                .lines())
                        .hasSize(Request.FORMS)
                        .allSatisfy(line -> assertThat(line).containsAnyOf(complaint, "All crashes the scheduler")));
    }

    static Stream<Request> soundRequests() {
        return Stream.of(
                card("").withParameters(VERSION + ", kind: CardConfig, shared: true"),
                vnpu("cores: 25, memory: 1Mi, aiCores: 5, aiCpus: 1, videoDecoders: 0, videoEncoders: 0"),
                SHARE,
                SHARE.withParameters(VERSION + ", kind: ShareConfig, lend: false"),
                SPARE.withPolicy("best-effort"),
                share("cores: 10, memory: 8Gi, processes: 40")
                        .withParameters(VERSION + ", kind: ShareConfig, latencySensitive: true"),
                share("cores: 0, memory: 8Gi, tenants: 1").withPolicy("best-effort"),
                share("cores: '100.0', memory: 8G").withPolicy("FIXED-SHARE"),
                THIRD.withPolicy("best-effort").withPolicy("elastic"),
                SHARE.withPolicy("elastic").withParameters(VERSION + ", kind: ShareConfig"),
                Request.of("an-administrators-class", "").withPolicy("elastic"),
                Request.of("gpu.example.com", "cores: 4000, memory: 1, tenants: 7, lanes: 2")
                        .withConfig("{opaque: {driver: gpu.example.com, parameters: {kind: Other, policy: 1}}}"));
    }

    @ParameterizedTest
    @MethodSource("soundRequests")
    void aValidClaimIsAdmitted(Request request, Cluster cluster) {
        request.submitInEveryForm(cluster).succeeded();
    }

    @Test
    void aBorrowerHasNoOtherKindOfNpuAndNoPrivilege(Cluster cluster, Namespace test) {
        String spare = "{name: a, exactly: {%s}}".formatted(SPARE.fields());
        assertThat(dryRun(
                                cluster,
                                Claim.of(spare, "{name: b, exactly: {deviceClassName: ascend-npu}}")
                                        .asClaim("a"))
                        .failed())
                .contains("no other kind of NPU");

        test.apply(Claim.of(spare).asTemplate("spare"), Claim.cards(1).asTemplate("card"));
        BiFunction<String, String, Command> pod = (claims, container) -> test.tryKubectl(
                "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {resourceClaims: [%s], containers: [{name: main, image: i, %s}]}}"
                        .formatted(claims, container),
                "create",
                "--dry-run=server",
                "--filename=-");
        String borrows = "{name: a, resourceClaimTemplateName: spare}";
        pod.apply(borrows, "resources: {claims: [{name: a}]}").succeeded();
        assertThat(pod.apply(
                                borrows + ", {name: b, resourceClaimTemplateName: card}",
                                "resources: {claims: [{name: a}, {name: b}]}")
                        .failed())
                .contains("no other kind of NPU");
        assertThat(pod.apply(borrows, "resources: {claims: [{name: a}]}, securityContext: {privileged: true}")
                        .failed())
                .contains("remove privileged");
        assertThat(pod.apply("", "resources: {limits: {deviceclass.resource.kubernetes.io/ascend-spare: 1}}")
                        .failed())
                .contains("an extended resource cannot give that");
    }

    @Test
    void aClaimWithoutRequestsIsAdmitted(Cluster cluster) {
        dryRun(cluster, Claim.of().asClaim("a"), Claim.of().asTemplate("b")).succeeded();
    }

    @Test
    void aPolicyAppliesOnlyToTheRequestsThatItCovers(Cluster cluster) {
        List<String> requests = List.of("""
                {name: npu, firstAvailable: [\
                {name: large, deviceClassName: ascend-share, capacity: {requests: {cores: 50, memory: 8Gi}}}, \
                {name: small, deviceClassName: ascend-share, capacity: {requests: {memory: 8Gi}}}]}""");

        dryRun(cluster, elastic(requests, "npu/large").asClaim("a")).succeeded();
        assertThat(dryRun(cluster, elastic(requests, "npu").asClaim("a")).failed())
                .contains("request npu/small: policy elastic needs");
    }

    @Test
    void theLargestClaimStaysWithinTheCelCostLimit(Cluster cluster) {
        List<String> alternatives = IntStream.range(0, 8)
                .mapToObj(i -> "{name: s%d, %s}".formatted(i, THIRD.fields()))
                .toList();
        List<String> requests = IntStream.range(0, 32)
                .mapToObj(i -> "{name: r%d, firstAvailable: %s}".formatted(i, alternatives))
                .toList();
        String[] eachRequest = IntStream.range(0, 32).mapToObj(i -> "r" + i).toArray(String[]::new);

        dryRun(cluster, elastic(requests, eachRequest).asClaim("a")).succeeded();
    }

    @Test
    void allCardsMayBeTakenUnlessThatCrashesTheScheduler(Cluster cluster) {
        Command answer = card("").with("allocationMode: All").submitInEveryForm(cluster);

        if (cluster.isRelease("1.35")) {
            assertThat(answer.failed()).contains("allocationMode All crashes the scheduler");
        } else {
            answer.succeeded();
        }
    }

    @Test
    void aMonitorWithAdminAccessNeedsNoMemoryAndMayTakeAll(Namespace namespace) {
        namespace.kubectl("label", "namespace", namespace.name(), "resource.kubernetes.io/admin-access=true");

        namespace.apply(Claim.exactly("deviceClassName: ascend-share, adminAccess: true, "
                        + namespace.cluster().allOr(8))
                .asClaim("monitor"));
    }

    /** Gives the claim one config for each name in {@code covered}. */
    private static Claim elastic(List<String> requests, String... covered) {
        List<String> configs = Stream.of(covered)
                .map(name -> config(name, VERSION + ", kind: ShareConfig, policy: elastic"))
                .toList();
        return new Claim(requests, ", config: " + configs);
    }
}
