package io.ascenddra.test.operators;

import static io.ascenddra.test.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.ascenddra.api.billing.BillingFormat;
import io.ascenddra.api.billing.Interval;
import io.ascenddra.api.billing.NodeUsage;
import io.ascenddra.api.billing.UsageKey;
import io.ascenddra.test.cluster.Claim;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Command;
import io.ascenddra.test.cluster.Disruptions;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import io.ascenddra.test.cluster.Pods;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Bills on a cluster. A card costs 1 a second at first. It is about noon in the billing time zone, so no day ends. */
@OnCluster(values = Disruptions.VALUES)
class BillingIT {
    private final ZoneOffset zone =
            ZoneOffset.ofHours(12 - Instant.now().atOffset(ZoneOffset.UTC).getHour());

    private Namespace test;
    private Cluster cluster;
    private Disruptions disruptions;

    @TempDir
    Path folder;

    @Test
    void billsAreExactThroughAReinstallAndIncludeMergedAndImportedDays(Namespace namespace) throws IOException {
        test = namespace;
        cluster = test.cluster();
        disruptions = new Disruptions(cluster);
        cluster.kubectl("label", "namespace", test.name(), "department=research");
        storeAnOldDay();
        helm("upgrade", 3600);
        disruptions.awaitPluginRollout();
        // The prices count from when the new leader has noted them.
        eventually()
                .until(() ->
                        cluster.kubectl("get", "npuusages", "--output=name").contains("/prices"));

        aPodThatEndsWhileTheDriverIsUninstalledIsBilledUntilThenAtItsOwnPrice();
        theOldDayHasBeenMerged();
        onlyANodesOwnPluginWritesItsRecords();
        historyFromBeforeTheRecordsIsImported();
    }

    private void aPodThatEndsWhileTheDriverIsUninstalledIsBilledUntilThenAtItsOwnPrice() throws IOException {
        test.apply(
                Claim.cards(1).asTemplate("card"),
                Pods.idle("job", "resourceClaimTemplateName: card")
                        .replace("{name: job}", "{name: job, labels: {team: vision}}"));
        test.awaitRunning("job");
        cluster.exec("", "helm", "uninstall", "ascend-dra", "--namespace=ascend-dra", "--wait")
                .succeeded();
        eventually()
                .until(() -> cluster.kubectl("get", "pods", "--namespace=ascend-dra", "--output=name")
                        .isBlank());
        test.sh("job", "kill 1");
        eventually()
                .until(() -> !podField("containerStatuses[0].state.terminated.finishedAt")
                        .isEmpty());
        Instant ended = Instant.parse(podField("containerStatuses[0].state.terminated.finishedAt"));
        Instant started = Instant.parse(podField("containerStatuses[0].state.terminated.startedAt"));
        Instant scheduled = Instant.parse(podField("conditions[?(@.type==\"PodScheduled\")].lastTransitionTime"));
        eventually().until(() -> Instant.now().isAfter(ended.plusSeconds(8)));
        helm("install", 36_000);

        String period = "--since=" + scheduled.minusSeconds(1);
        eventually()
                .untilAsserted(() -> assertThat(cost(usage(period, "--until=" + ended.plusSeconds(5))))
                        .isBetween(seconds(started, ended) - 1, seconds(scheduled, ended) + 1));
        double cost = cost(usage(period));
        assertThat(cost).isLessThanOrEqualTo(seconds(scheduled, ended) + 1);
        assertThat(usage(period, "--by=department,team").succeeded()).contains("\"research\",\"vision\",");

        cluster.exec("", "kubectl", "npu", "reprice", "--since=" + LocalDate.now(zone))
                .succeeded();
        assertThat(cost(usage(period))).isCloseTo(10 * cost, within(0.001));
        // The kubelet retries the unprepare of a deleted pod at once.
        test.delete("job");
    }

    private void storeAnOldDay() {
        LocalDate day = LocalDate.now(zone).minusDays(5);
        long from = day.atStartOfDay(zone).toInstant().toEpochMilli();
        Interval interval = new Interval(
                new UsageKey(test.name(), "ascend-npu", "910B4", "", Map.of(), false), 100, 1024, from, from + 7000);
        for (String node : List.of("a", "b")) {
            NodeUsage usage =
                    new NodeUsage(day + "-node-" + node, day, 400, node, false, null, List.of(interval), List.of());
            cluster.client().resource(BillingFormat.write(usage, null)).create();
        }
    }

    private void theOldDayHasBeenMerged() {
        LocalDate day = LocalDate.now(zone).minusDays(5);
        eventually()
                .untilAsserted(() -> assertThat(cluster.kubectl("get", "npuusages", "--output=name"))
                        .contains(day + "-daily-0")
                        .doesNotContain(day + "-node"));
        assertThat(cost(usage("--since=" + day, "--until=" + day))).isEqualTo(14);
    }

    private void onlyANodesOwnPluginWritesItsRecords() {
        String tenant = "--as=system:serviceaccount:%s:default".formatted(test.name());
        test.kubectl(
                "create",
                "rolebinding",
                "admin",
                "--clusterrole=admin",
                "--serviceaccount=%s:default".formatted(test.name()));
        assertThat(test.tryKubectl("", "delete", "npuusages", "prices", "--dry-run=server", tenant)
                        .failed())
                .contains("forbidden");

        String token = cluster.kubectl(
                        "create",
                        "token",
                        "ascend-dra-kubelet-plugin",
                        "--namespace=ascend-dra",
                        "--bound-object-kind=Node",
                        "--bound-object-name=" + Cluster.NODE)
                .strip();
        String server = cluster.kubectl("config", "view", "--output=jsonpath={.clusters[0].cluster.server}");
        BiFunction<String, String, Command> apply = (name, node) -> cluster.exec(
                "---\n{apiVersion: npu.ascend-dra.io/v1alpha1, kind: NpuUsage, metadata: {name: %s}, spec: {format: 1, node: %s, data: AAAA}}"
                        .formatted(name, node),
                "kubectl",
                "--kubeconfig=/dev/null",
                "--server=" + server,
                "--insecure-skip-tls-verify",
                "--token=" + token,
                "apply",
                "--server-side",
                "--force-conflicts",
                "--dry-run=server",
                "--filename=-");
        apply.apply("2026-01-01-node-a", Cluster.NODE).succeeded();
        assertThat(apply.apply("2026-01-01-node-a", "node-2").failed()).contains("only its own node's usage");
        assertThat(apply.apply("prices", Cluster.NODE).failed()).contains("only its own node's usage");
    }

    private void historyFromBeforeTheRecordsIsImported() {
        try (Monitoring prometheus = Monitoring.start(test)) {
            long begun = System.currentTimeMillis() - 60_000;
            cluster.kubectl("label", "node", Cluster.NODE, "npu.ascend-dra.io/stop-plugin=true");
            eventually()
                    .until(() -> cluster.kubectl(
                                    "get", "pods", "--namespace=ascend-dra", Disruptions.PLUGIN, "--output=name")
                            .isBlank());
            cluster.exec("""
                    {"version": 1, "totals": {"begun": %1$d, "countedUntil": {}, "series": [{"item": {"namespace": "old",
                      "deviceClass": "ascend-npu", "model": "910B4", "policy": ""}, "since": %1$d, "lastUsed": %1$d,
                      "coreMillis": 500000, "mibMillis": 5120000}]}}""".formatted(begun), "tee", "/var/lib/ascend-dra/meter.json")
                    .succeeded();
            cluster.kubectl("label", "node", Cluster.NODE, "npu.ascend-dra.io/stop-plugin-");

            String today = "--since=" + Instant.ofEpochMilli(begun);
            eventually().untilAsserted(() -> assertThat(usage(today).failed()).contains("--import"));
            prometheus.await("ascend_dra_reserved_core_seconds_total{namespace='old'}");
            String day = "--since=" + LocalDate.now(zone);
            String source = test.name() + "/prometheus-operated:9090";
            assertThat(usage(day, "--import").failed()).contains("the cluster has " + source);
            eventually()
                    .untilAsserted(() -> assertThat(usage(day, "--import", "--prometheus=" + source)
                                    .err())
                            .contains("imported")
                            .doesNotContain("--import"));
            assertThat(usage(day, "--all-namespaces").out()).contains("\"old\",0.001389,0.001389,50,0,0");
        }
    }

    private void helm(String verb, int perChipHour) throws IOException {
        Path values = Files.writeString(folder.resolve("values.yaml"), """
                settings:
                  billing: {timeZone: '%s', podLabels: [team], namespaceLabels: [department]}
                  prices: [{deviceClass: ascend-npu, from: 2000-01-01, perChipHour: %d}]
                """.formatted(zone, perChipHour));
        cluster.exec(
                        "",
                        "helm",
                        verb,
                        "ascend-dra",
                        "deploy/chart",
                        "--namespace=ascend-dra",
                        "--wait",
                        "--values=test/lib/local-values.yaml",
                        "--values=" + Disruptions.VALUES,
                        "--values=" + values)
                .succeeded();
        disruptions.awaitCards(8);
    }

    private String podField(String path) {
        return test.kubectl("get", "pod", "job", "--output=jsonpath={.status." + path + "}");
    }

    private Command usage(String... flags) {
        return cluster.exec(
                "",
                Stream.concat(Stream.of("kubectl", "npu", "usage", "-n", test.name(), "-o", "csv"), Stream.of(flags))
                        .toArray(String[]::new));
    }

    private static double cost(Command usage) {
        List<String> lines = usage.succeeded().lines().toList();
        assertThat(lines).hasSize(2);
        return Double.parseDouble(lines.get(1).split(",", -1)[3]);
    }

    private static double seconds(Instant from, Instant to) {
        return Duration.between(from, to).toSeconds();
    }
}
