package io.ascenddra.cli.top;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.allocation.top.Level;
import io.ascenddra.allocation.top.NodeRow;
import io.ascenddra.allocation.top.TopResult;
import io.ascenddra.api.Bytes;
import io.ascenddra.api.Fixtures;
import io.ascenddra.api.node.SpareOffer;
import io.ascenddra.api.usage.ChipLoad;
import io.ascenddra.api.usage.DeviceUsage;
import io.ascenddra.api.usage.NodeUse;
import io.ascenddra.api.usage.ReservedResources;
import io.ascenddra.api.usage.Use;
import io.ascenddra.cli.FakeCluster;
import io.ascenddra.cli.cluster.ApiServer;
import io.ascenddra.cli.cluster.Response;
import io.ascenddra.cli.output.Output;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class TopTest {
    private final FakeCluster cluster = new FakeCluster("node-1")
            .report(
                    "node-1",
                    "25.5.0",
                    "{claim: ml/a, claimUid: a, device: share-0, cores: 30, memory: 8Gi, policy: elastic}",
                    "{claim: web/b, claimUid: b, device: vnpu-1-vir10-3c-16g-0}");

    @Test
    void showsUsedAndRequestedCapacity() {
        Use use = new Use(10.0, 6L << 30);
        ReservedResources reserved =
                new ReservedResources("ascend-share", "910B4", "elastic", 30, Bytes.parse("8Gi"), List.of("main"));
        NodeUse node = new NodeUse(
                List.of(new ChipLoad(Fixtures.chips(1, "910B4").get(0), use, null, null, 51, 120.4)),
                List.of(new DeviceUsage(
                        "ml",
                        "a",
                        "npu",
                        "share-0",
                        0,
                        "serve",
                        "uid",
                        reserved,
                        use,
                        new DeviceUsage.Tally(3, 12.2, 2))),
                Map.of(0, 100, 1, 150));
        cluster.page("/api/v1/namespaces/ascend-dra/pods/https:plugin-node-1:9443/proxy/v1/use", Output.json(node));

        assertThat(cluster.npu("top")).isEqualTo(new FakeCluster.Result(0, """
                NAME          KIND     CORES         USED/BOUGHT  MEMORY        USED/BOUGHT  NOTES
                node-1        910B4    [#=........]  10/30        [#.........]  6/8Gi
                  chip 0               [#==.......]  10/30        [##=.......]  6/8Gi        51C, 120W
                    ml/serve  elastic  [#==.......]  10/30        [##=.......]  6/8Gi        throttled 12s, 2 refused
                  chip 1      free     [..........]  ?/0          [..........]  ?/0Gi
                """, ""));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ', "coresOnOffer": {"0": 150}' | 60 | 90 of 150
            ', "coresOnOffer": {"0": 100}' | 90 | 120 of 100
            ''                             | 90 | 120
            """)
    void anOversoldChipSaysThatGuaranteesShrink(String offer, int second, String expected) {
        List<DeviceUsage> shares = Stream.of(30, second)
                .map(cores -> new ReservedResources("ascend-share", "910B4", "elastic", cores, Bytes.GIB, List.of()))
                .map(size -> new DeviceUsage("ml", "a", "npu", "share-0", 0, "p", "uid", size, Use.UNKNOWN, null))
                .toList();
        cluster.page(
                "/api/v1/namespaces/ascend-dra/pods/https:plugin-node-1:9443/proxy/v1/use",
                "{\"chips\": [], \"tenants\": " + Output.json(shares) + offer + "}");

        assertThat(cluster.npu("top").out())
                .containsOnlyOnce("oversold")
                .containsPattern("chip 0 .* oversold: " + expected
                        + " cores bought; under full contention guarantees shrink in proportion");
    }

    @Test
    void borrowersBuyNothingAndLeaveAnIdleChipFree() {
        cluster.report(
                        "node-1",
                        "25.5.0",
                        "{claim: ml/a, claimUid: a, device: share-0, cores: 30, memory: 8Gi, policy: elastic}",
                        "{claim: batch/b, claimUid: b, device: spare-0, cores: 0, memory: 4Gi, policy: best-effort}",
                        "{claim: batch/c, claimUid: c, device: spare-1, cores: 0, memory: 9Gi, policy: best-effort}")
                .offer("node-1", new SpareOffer(0, Bytes.parse("20Gi"), 19, 38, null), SpareOffer.none(1, "it is off"));

        assertThat(cluster.npu("top").out()).isEqualTo("""
                NAME         KIND     CORES         USED/BOUGHT  MEMORY        USED/BOUGHT  NOTES
                node-1       910B4    [==........]  ?/30         [=.........]  ?/8Gi
                  chip 0              [===.......]  ?/30         [===.......]  ?/8Gi        4 of 20Gi spare lent
                    ml/a     elastic  [===.......]  ?/30         [===.......]  ?/8Gi
                    batch/b  spare    [..........]  ?/0          [..........]  ?/0Gi        borrows 4Gi
                  chip 1     free     [..........]  ?/0          [..........]  ?/0Gi        9Gi lent, though only 0Gi is spare now
                    batch/c  spare    [..........]  ?/0          [..........]  ?/0Gi        borrows 9Gi
                """);
        assertThat(cluster.npu("top", "-n", "batch").out())
                .containsPattern("chip 0 +\\[")
                .containsPattern("chip 1 +free");
    }

    @Test
    void aChipWithABrokenLinkIsFreeForPodsWithOneChip() {
        assertThat(cluster.linkDown("node-1").npu("top").out())
                .containsPattern("chip 1 +free .* only for pods with one chip: its HCCS link is down");
    }

    @Test
    void withoutThePluginItShowsRequestedCapacityAndWarns() {
        FakeCluster.Result top = cluster.npu("top");

        assertThat(top.out()).containsPattern("web/b +vir10_3c_16g +\\[=====\\.{5}] +\\?/50 .* \\?/14Gi");
        assertThat(top.err()).contains("only what was requested is shown for node-1", "forbidden");
    }

    @Test
    void aNamespaceFlagShowsOnlyThatNamespacesClaims() {
        JsonNode top = JsonMapper.shared()
                .readTree(cluster.npu("top", "-n", "ml", "-o", "json").out());

        assertThat(top.findValuesAsString("claim")).containsExactly("a");
        assertThat(top.at("/nodes/0/chips/0/tenants/0/memory/bought").asLong()).isEqualTo(8L << 30);
    }

    @Test
    void aNamespaceFlagCallsOnlyThePluginsOfThatNamespacesNodes() {
        cluster.report("node-2", "25.5.0", "{claim: web/c, claimUid: c, device: card-0}");

        assertThat(cluster.npu("top", "-n", "ml").err()).contains("shown for node-1;");
        assertThat(cluster.npu("top", "-n", "ml", "-A").err()).contains("shown for node-1, node-2;");
    }

    @Test
    void calls32PluginsAtOnce() {
        FakeCluster nodes = new FakeCluster(
                IntStream.range(0, 40).mapToObj(i -> "node-" + i).toArray(String[]::new));
        CompletableFuture<Void> answer = new CompletableFuture<>();
        AtomicInteger calls = new AtomicInteger();
        Set<Thread> callers = ConcurrentHashMap.newKeySet();
        ApiServer slow = new ApiServer() {
            @Override
            public String namespace() {
                return nodes.namespace();
            }

            @Override
            public Response send(String method, String path, String body) {
                if (path.endsWith(NodeUse.PATH)) {
                    callers.add(Thread.currentThread());
                    if (calls.incrementAndGet() == 32) {
                        answer.complete(null);
                    }
                    answer.orTimeout(1, MINUTES).join();
                }
                return nodes.send(method, path, body);
            }
        };

        assertThat(FakeCluster.npu(slow, "top").out()).contains("node-39");
        assertThat(calls).hasValue(40);
        assertThat(callers).hasSize(32);
    }

    @Test
    void aUserWhoMayNotListNpuNodesGetsTheControllersRows() {
        Level level = new Level(null, 30, 100);
        cluster.forbid("npunodes")
                .answer(new TopResult(
                        List.of(new NodeRow("node-7", "910B4", level, level, null, List.of())), List.of("node-7")));

        FakeCluster.Result top = cluster.npu("top");

        assertThat(top.out()).containsPattern("node-7 +910B4 .* \\?/30");
        assertThat(top.err()).contains("only what was requested is shown for node-7");
        assertThat(cluster.npu("top", "-A").err()).contains("npunodes is forbidden");
    }

    @Test
    void anUnknownNodeIsRefusedWithTheNearestName() {
        assertThat(cluster.npu("top", "node1").err()).contains("the nearest is node-1");
    }

    @Test
    void showsForWhomAChipIsReserved() {
        assertThat(cluster.reserve("big", "node-1", 1)
                        .npu("top")
                        .out()
                        .lines()
                        .filter(line -> line.contains("reserved")))
                .singleElement()
                .asString()
                .startsWith("  chip 1")
                .doesNotContain("free")
                .endsWith("reserved for ml/big");
    }

    @Test
    void aChipThatIsWithheldIsNeverFree() {
        FakeCluster nodes = new FakeCluster("node-1", "node-2")
                .faulty("node-1", "a major alarm")
                .put(
                        "nodes",
                        "node-1",
                        "{name: node-1, labels: {npu.ascend-dra.io/withhold-chip-0: repair}}",
                        "status: {}")
                .put(
                        "devicetaintrules",
                        "drain",
                        "spec: {deviceSelector: {pool: node-2/npu-0, device: card-1}, taint: {key: a, effect: NoSchedule}}");

        assertThat(nodes.npu("top")
                        .out()
                        .lines()
                        .filter(line -> line.contains("chip "))
                        .map(line -> line.replaceAll(" +\\[.*Gi *", ":").strip().replaceAll(" +", " ")))
                .containsExactly(
                        "chip 0 withheld:an operator took it out of service: repair",
                        "chip 1 withheld:a major alarm",
                        "chip 0 free:",
                        "chip 1 withheld:tainted by DeviceTaintRule drain");
        assertThat(JsonMapper.shared()
                        .readTree(nodes.npu("top", "-o", "json").out())
                        .at("/nodes/0/chips/1/withheld")
                        .asString())
                .isEqualTo("a major alarm");
    }
}
