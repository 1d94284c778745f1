package io.ascenddra.cli.usage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.billing.Gap;
import io.ascenddra.api.billing.NodeUsage;
import io.ascenddra.cli.FakeCluster;
import java.net.URLDecoder;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A share of 50 cores and 8Gi ran on node-1, which was upgraded on the fourth of March at noon. Hours count from the first. */
class ImportTest {
    private static final long MARCH = Instant.parse("2026-03-01T00:00:00Z").getEpochSecond();
    private static final int UPGRADE = 3 * 24 + 12;
    private static final String FLAGS = "--since=2026-03-01 --prometheus=mon/prom:9090";
    private static final Pattern QUERY =
            Pattern.compile("time=(\\d+)&query=(max|min|timestamp).*?(?:\\[(\\d+)s]\\))?$");

    private final BilledCluster cluster = new BilledCluster();
    private IntPredicate scraped = hour -> true;
    private String labels = "\"namespace\": \"ml\"";

    @BeforeEach
    void upgrade() {
        Gap gap = new Gap(Gap.Cause.BEFORE_RECORDS, "node-1", "", MARCH * 1000, second(UPGRADE) * 1000);
        cluster.put(new NodeUsage(
                "2026-03-04-node-a",
                LocalDate.parse("2026-03-04"),
                400,
                "node-1",
                false,
                null,
                List.of(),
                List.of(gap)));
        cluster.prometheus = this::answer;
    }

    @Test
    void theTimeBeforeTheUpgradeIsAGapUntilItIsImportedAndASecondImportAddsNothing() {
        assertThat(cluster.rows("--since=2026-03-01", 3)).isEmpty();
        assertThat(cluster.rows(FLAGS, 0)).containsExactly("\"ml\",42,672,,42,672");
        assertThat(cluster.objects).hasSize(1);

        assertThat(cluster.npu("usage --import " + FLAGS).err()).contains("imported 4 days");
        assertThat(cluster.npu("usage --import " + FLAGS).err()).contains("imported 0 days");
        cluster.prometheus = null;
        assertThat(cluster.rows("--since=2026-03-01", 0)).containsExactly("\"ml\",42,672,,42,672");
        assertThat(cluster.rows("--since=2026-03-02 --until=2026-03-02", 0)).containsExactly("\"ml\",12,192,,12,192");
        assertThat(cluster.rows("--since=2026-03-05 --prometheus=mon/prom:9090", 0))
                .isEmpty();
    }

    @Test
    void daysFromBeforePrometheusHistoryStayMarkedAndAreNotChargedToLaterOnes() {
        scraped = hour -> hour >= 30;

        assertThat(cluster.rows("--import " + FLAGS, 3)).containsExactly("\"ml\",27,432,,27,432");
        assertThat(cluster.npu("usage --since=2026-03-01").err())
                .contains("from 2026-03-01T00:00:00Z to 2026-03-03T00:00:00Z");
        assertThat(cluster.rows("--since=2026-03-03", 0)).containsExactly("\"ml\",18,288,,18,288");
    }

    @Test
    void anOutageOverMidnightMarksBothDaysAndALaterImportMayMendThem() {
        scraped = hour -> hour < 45 || hour > 50;
        assertThat(cluster.npu("usage --import " + FLAGS).err())
                .contains("from 2026-03-02T00:00:00Z to 2026-03-04T00:00:00Z");

        scraped = hour -> true;
        assertThat(cluster.rows("--import " + FLAGS, 0)).containsExactly("\"ml\",42,672,,42,672");
    }

    @Test
    void everyReplicaAndShardIsAskedAndTheirSeriesAreMerged() {
        cluster.rest
                .put("services", "prom", "spec: {ports: [{name: web, port: 9090}]}")
                .put(
                        "endpointslices",
                        "prom",
                        "ports: [{name: web, port: 9091}], endpoints: [{targetRef: {name: a}}, {targetRef: {name: b}}, {targetRef: {name: c}}]");
        cluster.prometheus = path -> {
            assertThat(path).containsPattern("^/api/v1/namespaces/mon/pods/[abc]:9091/proxy/.*max_source_resolution");
            return path.contains("/a:") ? reply("") : answer(path);
        };

        assertThat(cluster.rows(FLAGS, 0)).containsExactly("\"ml\",42,672,,42,672");
    }

    @Test
    void aStoreOfSeveralClustersNeedsASelector() {
        cluster.prometheus = path -> path.contains("cluster")
                ? answer(path)
                : reply(
                        "{\"metric\": {\"cluster\": \"a\"}, \"value\": [0, \"1\"]}, {\"metric\": {\"cluster\": \"b\"}, \"value\": [0, \"1\"]}");

        assertThat(cluster.npu("usage " + FLAGS).err()).contains("several clusters, [a, b]");
        assertThat(cluster.rows(FLAGS + " --prometheus-selector=cluster=\"a\"", 0))
                .hasSize(1);
    }

    @Test
    void anOverwrittenNamespaceIsRefusedUnlessTheTenantsIsKept() {
        labels = "\"namespace\": \"ascend-dra\"";
        assertThat(cluster.npu("usage " + FLAGS).err()).contains("enforcedNamespaceLabel");

        labels += ", \"exported_namespace\": \"ml\"";
        assertThat(cluster.rows(FLAGS, 0)).containsExactly("\"ml\",42,672,,42,672");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "<html>",
                "{\"status\":\"error\"}",
                "{\"status\":\"success\",\"warnings\":[\"a store is down\"]}",
                "{\"status\":\"success\",\"isPartial\":true}"
            })
    void aFailedOrPartialQueryImportsNothing(String body) {
        cluster.prometheus = path -> body;
        FakeCluster.Result result = cluster.npu("usage --import " + FLAGS);

        assertThat(result.exitCode()).isEqualTo(1);
        assertThat(result.err()).contains("check --prometheus");
        assertThat(cluster.objects).hasSize(1);
    }

    /** Prometheus has one sample an hour. */
    private String answer(String path) {
        String decoded = URLDecoder.decode(path, UTF_8);
        Matcher query = QUERY.matcher(decoded);
        assertThat(query.find()).isTrue();
        long time = Long.parseLong(query.group(1));
        long range = query.group(3) == null ? 300 : Long.parseLong(query.group(3));
        int rate = decoded.contains("core_seconds") ? 50 : 8;
        LongStream values = IntStream.range(0, 500)
                .filter(scraped)
                .filter(hour -> second(hour) > time - range && second(hour) <= time)
                .mapToLong(hour -> query.group(3) == null ? second(hour) : 3600L * rate * Math.min(hour, UPGRADE));
        return reply((query.group(2).equals("min") ? values.min() : values.max())
                .stream().mapToObj(value -> """
                        {"metric": {%s, "node": "node-1", "class": "ascend-share", "model": "910B4", "policy": "elastic",
                          "since": "%d"}, "value": [0, "%d"]}""".formatted(labels, MARCH, value)).collect(joining()));
    }

    private static String reply(String series) {
        return "{\"status\": \"success\", \"data\": {\"result\": [%s]}}".formatted(series);
    }

    private static long second(int hour) {
        return MARCH + 3600L * hour;
    }
}
