package io.ascenddra.test.operators;

import static io.ascenddra.test.cluster.Cluster.eventually;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.test.cluster.Burn;
import io.ascenddra.test.cluster.Claim;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Command;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** One test, because the setup takes most of the time: three busy tenants, a Pending pod, and Prometheus. */
@OnCluster
class MonitoringIT {
    private static final String PLUGIN = "--selector=app.kubernetes.io/component=kubelet-plugin";

    private Namespace test;
    private Monitoring prometheus;

    @Test
    void usageIsMonitoredAndExplained(Namespace namespace) throws IOException {
        test = namespace;
        try (Monitoring monitoring = Monitoring.start(test)) {
            prometheus = monitoring;
            test.apply(
                    working("card", Claim.cards(1), "--alloc 10Gi"),
                    working("vnpu", Claim.vnpu("vir05_1c_8g"), ""),
                    working(
                            "share",
                            Claim.share("cores: 20, memory: 4Gi").configured("kind: ShareConfig, policy: fixed-share"),
                            "--alloc 1Gi"),
                    working("crash", Claim.share("memory: 2Gi"), "--alloc 3Gi"));
            test.awaitRunning("card", "vnpu", "share");
            assertThat(test.burn("share", "--alloc 5Gi").error()).isEqualTo(Burn.OUT_OF_MEMORY);
            test.start("borrower", Claim.exactly("deviceClassName: ascend-spare, capacity: {requests: {memory: 3Gi}}"));
            test.apply(Claim.cards(8).withIdlePods("large"));

            aSingleCrashRaisesAnEventAndOutlivesItsClaim();
            eachTenantHasItsOwnFigures();
            theMetricsAreCleanAndDocumented();
            everyQueryOfTheDashboardAndEveryRuleHasData();
            topAndWhyGiveTheNumbers();
            theMeterGoesOnAcrossANewPlugin();
            test.delete("card", "vnpu", "share", "borrower", "large");
            prometheus.await(
                    "absent(ascend_dra_claim_cores_bought) and absent(ascend_dra_waiting_pods) and on () ascend_dra_chip_healthy");
        }
    }

    private void aSingleCrashRaisesAnEventAndOutlivesItsClaim() {
        test.awaitEvent("crash", "an allocation of 3Gi was refused", "of the quota of 2Gi");
        test.delete("crash");
        prometheus.await(
                "ascend_dra_claim_last_refusal_timestamp_seconds{pod='crash'} unless on (pod) ascend_dra_claim_cores_bought");
    }

    private void eachTenantHasItsOwnFigures() {
        String share = "{namespace='%s', pod='share', container='main', class='ascend-share', policy='fixed-share'}"
                .formatted(test.name());
        prometheus.await("ascend_dra_claim_cores_used" + share + " > 10 < 30");
        prometheus.await("ascend_dra_claim_memory_used_bytes" + share + " == 2^30 + 128 * 2^20");
        prometheus.await("ascend_dra_claim_throttled_seconds_total" + share + " > 1");
        prometheus.await("ascend_dra_claim_refused_allocations_total" + share + " == 1");
        prometheus.await("ascend_dra_claim_cores_used{pod='card'} > 50");
        prometheus.await("ascend_dra_claim_memory_used_bytes{pod='card'} / 2^30 > 8.5 < 10.5");
        prometheus.await("ascend_dra_claim_cores_bought{pod='vnpu'} == 25");
        prometheus.await("ascend_dra_claim_memory_borrowed_bytes{pod='borrower', policy='spare'} == 3 * 2^30");
        prometheus.await("(ascend_dra_chip_spare_lent_bytes == 3 * 2^30) <= ascend_dra_chip_spare_offered_bytes");
        prometheus.await("ascend_dra_reserved_memory_gib_seconds_total{class='ascend-spare', policy='spare'} > 0");
        prometheus.await("ascend_dra_waiting_pods{type='card'} == 1");
    }

    private void theMetricsAreCleanAndDocumented() throws IOException {
        String all =
                Stream.of("kubelet-plugin", "dra-controller").map(this::scrape).collect(joining());

        Command.run(List.of("promtool", "check", "metrics"), all, Map.of()).succeeded();
        assertThat(Files.readString(Cluster.CHECKOUT.resolve("docs/reference/metrics.md")))
                .contains(all.lines()
                        .filter(line -> line.startsWith("# TYPE"))
                        .map(line -> line.split(" ", 4)[2])
                        .toList());
    }

    private void everyQueryOfTheDashboardAndEveryRuleHasData() throws IOException {
        JsonNode dashboard =
                JsonMapper.shared().readTree(Cluster.CHECKOUT.resolve("deploy/chart/monitoring/dashboard.json"));
        Stream<String> panels = dashboard.findValuesAsString("expr").stream()
                .map(query -> query.replace("$__rate_interval", "1m").replaceAll("\\$\\w+", ".*"));
        Stream<String> variables = dashboard
                .at("/templating/list")
                .valueStream()
                .map(variable -> variable.get("query").asString())
                .filter(query -> query.startsWith("label_values"))
                .map(query -> query.replaceFirst("label_values\\((\\w+), (\\w+)\\)", "$1{$2!=''}"));
        JsonNode rules = Monitoring.rendered("PrometheusRule");
        Stream<String> ofAlerts = Pattern.compile("ascend_dra_\\w+")
                .matcher(rules.at("/spec/groups/0").toString())
                .results()
                .map(found -> found.group());
        // A 910B has no DDR, and reports no usage for its vNPUs.
        Stream<String> recorded = rules.findValuesAsString("record").stream()
                .filter(name ->
                        !name.matches("npu_chip_info_(total|used)_memory|vnpu_pod_(aicore_utilization|used_memory)"));

        List<String> queries = Stream.of(panels, variables, ofAlerts, recorded)
                .flatMap(some -> some)
                .toList();
        assertThat(queries).hasSizeGreaterThan(40).allSatisfy(prometheus::await);
        prometheus.await(
                "container_npu_total_memory{pod_name='share', container_name='main', id!='', vdie_id!=''} == 4096");
        prometheus.await("hami_vgpu_memory_limit_bytes{pod='share', container='main', device_uuid!=''} == 4 * 2^30");
        prometheus.await("sum(hami_gpu_core_allocated_ratio{device_type='Ascend910B4'}) == 100 + 25 + 20");
        prometheus.await("count(GPUDeviceSharedNum{nodeid='node-1'} == 0) == 5 and sum(GPUDeviceSharedNum) == 3");
    }

    private void topAndWhyGiveTheNumbers() {
        assertThat(npu("top"))
                .containsPattern("/share +fixed-share +\\[#.*] +\\d+/20 +\\[.*] +1.1/4Gi +throttled \\d+s, 1 refused")
                .containsPattern("/borrower +spare .*/0Gi +borrows 3Gi")
                .containsPattern("3 of \\d+Gi spare lent")
                .containsPattern("/vnpu +vir05_1c_8g .* \\?/25");
        assertThat(npu("recommend", "--since=1h"))
                .containsPattern("pod/share +main/\\S+ +910B4 +1 +fixed-share 20% 4Gi +\\d+% 1.1Gi .*too little data")
                .doesNotContain("borrower");
        assertThat(npu("why", "large"))
                .startsWith("It needs 8 cards; the most free on one node is 5, on node-1.\nAsk for");
    }

    private void theMeterGoesOnAcrossANewPlugin() {
        test.cluster().kubectl("--namespace=ascend-dra", "delete", "pods", PLUGIN);
        Pattern series =
                Pattern.compile("(?m)^ascend_dra_reserved_core_seconds_total\\{class=\"ascend-share\".*namespace=\""
                        + test.name() + "\".*policy=\"fixed-share\".*since=\"(\\d+)\".*} (\\S+)");
        eventually().untilAsserted(() -> assertThat(scrape("kubelet-plugin")).containsPattern(series));

        long before = Instant.now().getEpochSecond();
        List<MatchResult> found =
                series.matcher(scrape("kubelet-plugin")).results().toList();
        long after = Instant.now().getEpochSecond();

        assertThat(found).hasSize(1);
        // The counters show the state that was saved last, up to 10 s ago.
        assertThat(Long.parseLong(found.get(0).group(1))
                        + Double.parseDouble(found.get(0).group(2)) / 20)
                .isBetween(before - 12.0, after + 1.0);
    }

    private String scrape(String component) {
        return test.cluster().metrics(component);
    }

    private String npu(String... arguments) {
        return test.cluster()
                .exec(
                        "",
                        Stream.concat(Stream.of("kubectl", "npu", "-n", test.name()), Stream.of(arguments))
                                .toArray(String[]::new))
                .succeeded();
    }

    private static String working(String name, Claim claim, String options) {
        return claim.withIdlePods(name).replace("sleep 9999", "npu-burn --seconds 9999 --kernel-us 20000 " + options);
    }
}
