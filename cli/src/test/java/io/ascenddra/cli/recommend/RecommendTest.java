package io.ascenddra.cli.recommend;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.cli.FakeCluster;
import io.ascenddra.cli.cluster.Cluster;
import io.ascenddra.cli.usage.prometheus.PrometheusApi;
import io.ascenddra.cli.usage.prometheus.PrometheusLocator;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntToDoubleFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Two days of history in a real Prometheus. A chip has 28Gi. */
@EnabledIf(value = "hasPrometheus", disabledReason = "promtool is not on the PATH; test/run puts it there")
class RecommendTest {
    private static final int DAY = 1440;
    private static final int END = 2 * DAY;
    private static final double GIB = 1L << 30;
    private static final String ML = "namespace='ml',tenant_namespace='ml',";
    private static final String ELASTIC = "type='share',policy='elastic',";
    private static final StoredHistory HISTORY = new StoredHistory();

    private static String url;

    private final FakeCluster cluster = new FakeCluster().put("statefulsets", "db", "spec: {}");

    static boolean hasPrometheus() {
        return Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
                .anyMatch(folder -> Files.exists(Path.of(folder, "promtool")));
    }

    @BeforeAll
    static void store(@TempDir Path folder) throws IOException, InterruptedException {
        HISTORY.add(
                "chip_memory_allocatable_bytes",
                "cluster='a',node='n',chip='910B4',model='910B4'",
                0,
                END,
                minute -> 28 * GIB);
        HISTORY.add(
                "chip_memory_allocatable_bytes",
                "cluster='b',node='m',chip='0',model='910B4'",
                0,
                END,
                minute -> 60 * GIB);
        // Before its rollout one replica is at 20% for a tenth of the time, at 90% for 2% of it, and once has 5Gi.
        device(
                ML + ELASTIC + "pod='serve-7d9f8b6c5d-x2k4p'",
                0,
                DAY,
                50,
                16,
                minute -> minute % 50 == 0 ? 90 : minute % 10 == 1 ? 20 : 10,
                minute -> minute == 700 ? 5 : 3);
        device(ML + ELASTIC + "pod='serve-7d9f8b6c5d-bbbbb'", 0, DAY, 50, 16, minute -> 10, minute -> 3);
        device(ML + ELASTIC + "pod='serve-5c6b7d8f9-ccccc'", DAY, END, 40, 12, minute -> 10, minute -> 3);
        // Two plugin pods report this one.
        for (String instance : List.of("instance='old',", "instance='new',")) {
            device(
                    ML + ELASTIC + instance + "pod='serve-5c6b7d8f9-ddddd'",
                    DAY,
                    END,
                    40,
                    12,
                    minute -> 10,
                    minute -> 3);
        }
        device("namespace='ml',type='card',pod='db-0'", 0, END, 100, 28, minute -> 5, minute -> 4);
        device(ML + ELASTIC + "pod='nightly-29538780-fffff'", 60, 240, 60, 8, minute -> 25, minute -> 2);
        device(ML + ELASTIC + "pod='nightly-29540220-ggggg'", DAY + 60, DAY + 240, 60, 8, minute -> 20, minute -> 2);
        String tight = ML + "type='share',policy='fixed-share',pod='tight'";
        device(tight, 0, END, 20, 4, minute -> 20, minute -> 3.9);
        HISTORY.add("claim_throttled_seconds_total", labels(tight), 0, END, minute -> 6 * minute);
        HISTORY.add("claim_last_refusal_timestamp_seconds", "cluster='a'," + ML + "pod='tight'", 10, 25, minute -> 1);
        HISTORY.add("claim_last_refusal_timestamp_seconds", "cluster='a'," + ML + "pod='crash'", 10, 25, minute -> 1);
        device(ML + ELASTIC + "pod='young'", END - 20, END, 50, 8, minute -> 1, minute -> 1);
        HISTORY.add("claim_memory_used_bytes", labels(ML + "type='spare',pod='borrower'"), 0, END, minute -> GIB);
        String refusedBorrower = "cluster='a'," + ML + "type='spare',pod='borrower'";
        HISTORY.add("claim_last_refusal_timestamp_seconds", refusedBorrower, 10, 25, minute -> 1);
        HISTORY.add("claim_cores_bought", labels(ML + "type='partition',pod='vnpu'"), 0, END, minute -> 25);
        HISTORY.add("claim_memory_bought_bytes", labels(ML + "type='partition',pod='vnpu'"), 0, END, minute -> 7 * GIB);
        // The scrape has put the plugin's own namespace and pod in their place.
        device(
                ELASTIC + "namespace='ascend-dra',pod='plugin',tenant_namespace='2026',exported_pod='gone'",
                0,
                DAY + 60,
                50,
                8,
                minute -> 10,
                minute -> 1);
        storeHardCases();
        url = HISTORY.serve(folder);
    }

    /** Cluster h has a namespace for each case. Its node n has chips of 28Gi, and its node big has some of 56Gi. */
    private static void storeHardCases() {
        for (String model : List.of("910B4", "310P3")) {
            String chip = "cluster='h',model='%s',chip='%1$s',".formatted(model);
            HISTORY.add("chip_memory_allocatable_bytes", chip + "node='n'", 0, END, minute -> 28 * GIB);
            HISTORY.add("chip_memory_allocatable_bytes", chip + "node='big'", 0, END, minute -> 56 * GIB);
        }
        String h = "cluster='h',";
        device(
                h + "namespace='burst',type='share',policy='fixed-share',pod='p'",
                0,
                END,
                60,
                2,
                minute -> minute % DAY / 60 == 9 ? 40 : 0,
                minute -> 1);
        for (String pod : List.of("bbbbb", "ccccc", "ddddd")) {
            String labels = h + ELASTIC + "namespace='mixed',pod='serve-5c6b7d8f9-" + pod + "'";
            device(labels, DAY, END, 20, 2, minute -> 10, minute -> 1);
        }
        device(h + ELASTIC + "namespace='mixed',pod='serve-7d9f8b6c5d-bbbbb'", DAY, END, 80, 2, m -> 10, m -> 1);
        for (int card = 0; card < 8; card++) {
            String labels = h + "namespace='brief',type='card',pod='train-x2k4p',device='npu-" + card + "'";
            device(labels, 100, 120, 100, 28, minute -> 0, minute -> 0.5);
            String indexed = h + "namespace='indexed',type='card',pod='train-" + card + "-x2k4p'";
            device(indexed, 100, 120, 100, 28, minute -> 0, minute -> 0.5);
        }
        device(h + "namespace='small',type='card',pod='card'", DAY, END, 100, 28, minute -> 5, minute -> 5.5);
        String vnpu = h + "namespace='small',type='partition',model='310P3',chip='310P3',pod='vnpu'";
        device(vnpu, DAY, END, 50, 14, minute -> 5, minute -> 5);
        String old = h + ELASTIC + "namespace='ascend-dra',exported_namespace='old',exported_pod='p'";
        device(old, DAY, END, 50, 8, minute -> 10, minute -> 1);
        device(h + ELASTIC + "namespace='shrunk',pod='p',claim='a'", 0, DAY, 10, 20, minute -> 10, minute -> 18);
        device(h + ELASTIC + "namespace='shrunk',pod='p',claim='b'", DAY, END, 10, 10, minute -> 10, minute -> 9);
    }

    @AfterAll
    static void stop() {
        HISTORY.close();
    }

    private static void device(
            String some,
            int from,
            int to,
            int cores,
            int gib,
            IntToDoubleFunction coresUsed,
            IntToDoubleFunction gibUsed) {
        HISTORY.add("claim_cores_bought", labels(some), from, to, minute -> cores);
        HISTORY.add("claim_memory_bought_bytes", labels(some), from, to, minute -> gib * GIB);
        HISTORY.add("claim_cores_used", labels(some), from, to, coresUsed);
        HISTORY.add("claim_memory_used_bytes", labels(some), from, to, minute -> gibUsed.applyAsDouble(minute) * GIB);
    }

    private static String labels(String some) {
        return Stream.of(
                        "cluster='a'", "node='n'", "model='910B4'", "chip='910B4'", "container='main'", "request='npu'")
                .filter(label -> !some.contains(label.substring(0, label.indexOf('\''))))
                .collect(joining(",", "", "," + some));
    }

    private List<String> rowsOfCase(String namespace) {
        return recommend("--prometheus-selector", "cluster=\"h\"", "-n", namespace)
                .out()
                .lines()
                .filter(line -> line.contains("main/npu"))
                .map(line -> line.replaceFirst(".*main/npu +\\w+ +", "").replaceAll("  +", " | "))
                .toList();
    }

    @Test
    void aWorkloadThatIsBusyForAnHourADayKeepsTheCoresOfThatHour() {
        assertThat(rowsOfCase("burst"))
                .containsExactly("1 | fixed-share 60% 2Gi | 40% 1Gi | fixed-share 48% 2Gi | 0.12");
    }

    /** They hold 3 * 20 + 80 cores, and would hold 4 * 12. */
    @Test
    void replicasOfSeveralSizesFreeOnlyWhatTheyHold() {
        assertThat(rowsOfCase("mixed")).containsExactly("4 | elastic 80% 2Gi | 10% 1Gi | elastic 12% 2Gi | 0.92");
    }

    @Test
    void manyDevicesDoNotMakeAShortRunLong() {
        assertThat(rowsOfCase("brief")).singleElement().asString().endsWith("? | 0.00 | not running; too little data");
    }

    @Test
    void norDoTheManyPodsOfAnIndexedJob() {
        cluster.put("jobs", "train", "{name: train, namespace: indexed}", "spec: {}");

        assertThat(rowsOfCase("indexed"))
                .singleElement()
                .asString()
                .endsWith("? | 0.00 | not running; too little data");
    }

    /** The card frees 1 - 7/28. A quarter of the vNPU's own chip has 7Gi, and an eighth too little. */
    @Test
    void aDeviceIsMeasuredAgainstItsOwnChipAndNotTheModelsLargest() {
        assertThat(rowsOfCase("small"))
                .containsExactly(
                        "1 | card 100% 28Gi | 5% 5.5Gi | elastic 6% 7Gi | 0.75",
                        "1 | vnpu 50% 14Gi | 5% 5Gi | vir02 25% 7Gi | 0.25");
    }

    @Test
    void aSeriesOfTheFirstReleaseBelongsToTheNamespaceThatTheScrapeRenamed() {
        assertThat(rowsOfCase("old")).hasSize(1);
        assertThat(rowsOfCase("ascend-dra")).isEmpty();
    }

    @Test
    void aPeakFromBeforeTheRequestWasLoweredIsNamedAsSuch() {
        assertThat(rowsOfCase("shrunk")).singleElement().asString().endsWith("its peak is from a larger request");
    }

    private FakeCluster.Result recommend(String... more) {
        return cluster.npu(Stream.concat(
                        Stream.of(
                                "recommend",
                                "--prometheus",
                                url,
                                "--prometheus-selector",
                                "cluster=\"a\"",
                                "--since",
                                "2026-03-01",
                                "--until",
                                "2026-03-02"),
                        Stream.of(more))
                .toArray(String[]::new));
    }

    /** db frees 1 - 5/28, serve 2 * (12/28 - 0.24), and nightly (0.6 - 0.3) for 6 of 48 hours. */
    @Test
    void eachWorkloadGetsItsUsePlusHeadroom() {
        FakeCluster.Result result = recommend();

        assertThat(result.err())
                .isEqualTo(
                        "warning: pod/crash in ml was refused memory or a process, and ended before its use was scraped\n");
        assertThat(result.out().replace("main/npu  910B4", "").replaceAll("  +", " | "))
                .isEqualTo("""
                NAMESPACE | WORKLOAD | REQUEST | MODEL | DEVICES | BOUGHT | USED | RECOMMENDED | FREES | NOTES
                ml | statefulset/db | 1 | card 100% 28Gi | 5% 4Gi | elastic 6% 5Gi | 0.82
                ml | deployment/serve | 2 | elastic 40% 12Gi | 20% 5Gi | elastic 24% 6Gi | 0.38
                ml | cronjob/nightly | 0.13 | elastic 60% 8Gi | 25% 2Gi | elastic 30% 3Gi | 0.04 | only 6 h of data
                2026 | pod/gone | 0 | elastic 50% 8Gi | 10% 1Gi | elastic 12% 2Gi | 0.00 | not running
                ml | pod/vnpu | 1 | vnpu 25% 7Gi | ? ? | ? | 0.00 | its use is not measured
                ml | pod/young | 1 | elastic 50% 8Gi | 1% 1Gi | ? | 0.00 | too little data
                ml | pod/tight | 1 | fixed-share 20% 4Gi | 20% 3.9Gi | fixed-share 24% 5Gi | -0.04 | was capped, so it may need more cores; was refused memory or a process, so it may need more

                Smaller requests would free 1.24 chips. Larger ones would take 0.04.
                """);
    }

    @Test
    void aNamespaceHasItsOwnRowsWhicheverLabelNamesIt() {
        JsonNode report =
                JsonMapper.shared().readTree(recommend("-n", "ml", "-o", "json").out());

        assertThat(report.findValuesAsString("namespace")).hasSize(6).containsOnly("ml");
        assertThat(report.at("/rows/0/recommended").toString())
                .isEqualTo("{\"type\":\"share\",\"policy\":\"elastic\",\"cores\":6,\"memory\":5368709120}");
        assertThat(report.at("/rows/1/hours").asDouble()).isBetween(47.9, 48.2);
        assertThat(recommend("-n", "2026", "-o", "csv").out().lines().skip(1))
                .singleElement()
                .asString()
                .startsWith("\"'2026\",\"pod/gone\",\"main\",\"npu\",\"910B4\",0.00,25.")
                .endsWith(",\"elastic\",50,8589934592,10.0,1073741824,\"elastic\",12,2147483648,0.00,\"not running\"");
    }

    @Test
    void aTenantGetsItsOwnNamespaceAndIsToldOfWorkloadsThatItCannotList() {
        cluster.forbid("npunodes").forbid("configmaps").forbid("statefulsets");

        assertThat(recommend().out()).contains("pod/db-0", "deployment/serve").doesNotContain("pod/gone");
        assertThat(recommend().err())
                .contains("only for namespace ml", "apart from their workload: statefulsets is forbidden");
        assertThat(recommend("-A").out()).contains("pod/gone");
    }

    @Test
    void itWarnsThatOversoldChipsFreeLess() {
        cluster.put("configmaps", "ascend-dra-settings", "data: {settings.yaml: '{oversell: [{cores: 2}]}'}");

        assertThat(recommend().err()).contains("oversold chips may free less");
    }

    @Test
    void aNamespaceIsNeverReadAsPromQl() {
        UsageQueries queries = new UsageQueries("", Optional.of("x\",namespace=~\".*\\"), false, Duration.ofDays(1));

        assertThat(api().query(queries.memoryUsed(), StoredHistory.START.plusSeconds(3600)))
                .isEmpty();
    }

    @Test
    void replicasOfPrometheusCountEachDeviceOnce() {
        UnaryOperator<String> server = api().servers().get(0);
        PrometheusApi twice = new PrometheusApi(List.of(server, server), "cluster=\"a\"", "ascend-dra");

        assertThat(new HistoryReader(twice, new Workloads(Set.of(), StoredHistory.START), Optional.empty())
                        .read(StoredHistory.START, StoredHistory.START.plus(Duration.ofDays(2)))
                        .requests())
                .filteredOn(seen -> seen.key.workload().name().equals("serve"))
                .singleElement()
                .extracting(seen -> seen.devices, seen -> Math.round(seen.deviceSeconds / 3600))
                .containsExactly(2.0, 96L);
    }

    @Test
    void aStoreWithSeveralClustersOrWithoutTheDriverIsRefused() {
        assertThat(recommend("--prometheus-selector", "").err()).contains("holds several clusters, [a, b, h]");
        assertThat(recommend("--prometheus-selector", "cluster=\"c\"").err())
                .contains("has none of the plugin's metrics");
        assertThat(recommend("--since", "2025-01-01").err()).contains("92 days at most");
    }

    @Test
    void itChoosesAPrometheusOnlyIfTheClusterHasExactlyOne() {
        assertThat(cluster.npu("recommend").err()).contains("needs --prometheus");
        cluster.put("services", "prometheus-operated", "spec: {}");
        assertThat(cluster.npu("recommend").err()).contains("reading Prometheus at ml/prometheus-operated:9090");
        cluster.put("services", "other", "{name: prometheus-operated, namespace: web}", "spec: {}");
        assertThat(cluster.npu("recommend").err())
                .contains("needs --prometheus", "the cluster has web/prometheus-operated:9090");
    }

    private PrometheusApi api() {
        return PrometheusLocator.locate(url, "", new Cluster(cluster));
    }
}
