package io.ascenddra.test.bench;

import static io.ascenddra.test.cluster.Cluster.eventually;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.Serialization;
import io.ascenddra.api.billing.BillingFormat;
import io.ascenddra.api.billing.BillingRecord;
import io.ascenddra.api.billing.DailyUsage;
import io.ascenddra.api.billing.Interval;
import io.ascenddra.api.billing.NodeUsage;
import io.ascenddra.api.billing.NpuUsage;
import io.ascenddra.api.billing.PriceHistory;
import io.ascenddra.api.billing.UsageKey;
import io.ascenddra.api.billing.UsageLabels;
import io.ascenddra.daemon.Pages;
import io.ascenddra.test.cluster.Claim;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * 400 days of records for 1,000 nodes and 1,000 namespaces. Each node runs 40 claims a day, of random namespaces, kinds
 * and times, so that the records compress badly.
 */
@OnCluster
class BillingBench {
    private static final int NODES = 1000;
    private static final int NAMESPACES = 1000;
    private static final int CLAIMS_A_DAY = 40;
    private static final int DAYS = 400;
    private static final int UNMERGED_DAYS = 3;
    private static final int DAY_MILLIS = 86_400_000;
    private static final List<List<String>> KINDS = List.of(
            List.of("ascend-npu", ""),
            List.of("ascend-vnpu", ""),
            List.of("ascend-share", "elastic"),
            List.of("ascend-share", "fixed-share"));

    private final Random random = new Random(1);
    private final LocalDate today = LocalDate.now(ZoneOffset.UTC);

    @Test
    void aMonthsBillAgainstReadingItsRecords(Cluster cluster, @TempDir Path folder) throws Exception {
        for (int age = 0; age < DAYS; age++) {
            LocalDate day = today.minusDays(age);
            List<NodeUsage> nodes =
                    IntStream.range(0, NODES).mapToObj(node -> usage(day, node)).toList();
            List<? extends BillingRecord> records = age <= UNMERGED_DAYS
                    ? nodes
                    : List.of(DailyUsage.empty(day + "-daily-0", day).plus(nodes, PriceHistory.NONE));
            records.parallelStream()
                    .forEach(record -> cluster.client()
                            .resource(BillingFormat.write(record, null))
                            .create());
        }
        Samples merge = new Samples();
        cluster.scaleController(0);
        merge.time(() -> {
            cluster.scaleController(1);
            eventually()
                    .until(() -> cluster.client()
                            .resources(NpuUsage.class)
                            .withLabelSelector(
                                    UsageLabels.CLOSED + "," + UsageLabels.on(today.minusDays(UNMERGED_DAYS)))
                            .list(new ListOptionsBuilder().withLimit(1L).build())
                            .getItems()
                            .isEmpty());
        });
        Path prices = Files.writeString(
                folder.resolve("prices.yaml"),
                KINDS.stream()
                        .map(kind -> "{deviceClass: %s, policy: %s, from: 2000-01-01, perChipHour: 2}"
                                .formatted(kind.get(0), kind.get(1).isEmpty() ? null : kind.get(1)))
                        .collect(joining(",", "prices: [", "]")));
        Samples read = new Samples();
        Samples month = new Samples();
        Samples year = new Samples();
        for (int round = 0; round < 5; round++) {
            read.time(() -> cluster.kubectl(
                    "get", "npuusages", "--output=json", "--selector=" + UsageLabels.after(today.minusDays(31))));
            month.time(() -> bill(cluster, "30d", prices));
        }
        year.time(() -> bill(cluster, "399d", prices));
        long[] bytes = {0};
        Pages.forEach(
                cluster.client().resources(NpuUsage.class),
                50,
                object -> bytes[0] += Serialization.create().asJson(object).length());

        merge.print("a controller starts and merges a day");
        read.print("kubectl get of a month's records (baseline)");
        month.print("a month's bill");
        year.print("a bill for 399 days");
        Samples.judge("a month's bill, in s", month.median() / 1000, 10);
        Samples.judge("the records of 400 days, in MB of JSON", bytes[0] / 1e6, 200);
    }

    @Test
    void writesOfANodeThatStartsOnePodAfterAnother(Cluster cluster, Namespace test) {
        long before = writes(cluster);
        Instant end = Instant.now().plus(Duration.ofMinutes(3));
        int pods = 0;
        for (; Instant.now().isBefore(end); pods++) {
            test.start("pod", Claim.cards(1));
            test.delete("pod");
        }
        System.out.printf("%d pods in 3 minutes (baseline: a write for each)%n", pods);
        Samples.judge("writes a minute", (writes(cluster) - before) / 3.0, 1);
    }

    private static long writes(Cluster cluster) {
        return cluster
                .client()
                .resources(NpuUsage.class)
                .withLabelSelector(UsageLabels.ofNode(Cluster.NODE))
                .list()
                .getItems()
                .stream()
                .mapToLong(object -> object.getMetadata().getGeneration())
                .sum();
    }

    private static void bill(Cluster cluster, String since, Path prices) {
        assertThat(cluster.exec("", "kubectl", "npu", "usage", "--since=" + since, "--settings=" + prices)
                        .succeeded()
                        .lines())
                .hasSizeGreaterThan(NAMESPACES);
    }

    private NodeUsage usage(LocalDate day, int node) {
        long midnight = day.toEpochDay() * DAY_MILLIS;
        List<Interval> intervals = new ArrayList<>();
        for (int claim = 0; claim < CLAIMS_A_DAY; claim++) {
            List<String> kind = KINDS.get(random.nextInt(KINDS.size()));
            UsageKey key = new UsageKey(
                    "team-" + random.nextInt(NAMESPACES), kind.get(0), "910B4", kind.get(1), Map.of(), false);
            int from = random.nextInt(DAY_MILLIS);
            intervals.add(new Interval(
                    key,
                    1 + random.nextInt(100),
                    1024L * (1 + random.nextInt(28)),
                    midnight + from,
                    midnight + from + 1 + random.nextInt(DAY_MILLIS - from)));
        }
        String name = day + "-node-" + HexFormat.of().toHexDigits(random.nextLong());
        return new NodeUsage(name, day, DAYS, "fake-" + node, false, null, intervals, List.of());
    }
}
