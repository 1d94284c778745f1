package io.ascenddra.test.teams;

import static io.ascenddra.test.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.billing.BillingFormat;
import io.ascenddra.api.billing.Interval;
import io.ascenddra.api.billing.NodeUsage;
import io.ascenddra.api.billing.NpuUsage;
import io.ascenddra.api.billing.UsageKey;
import io.ascenddra.test.cluster.Claim;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Command;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The user has only the role {@code view}, in one namespace. */
@OnCluster
class TenantIT {
    private static final String USER = "--as=tenant";
    private static final String QUERY =
            "---\n{apiVersion: npu.ascend-dra.io/v1alpha1, kind: NpuQuery, metadata: {name: q}, spec: {topic: TOP}}";

    @Test
    void aTenantSeesItsOwnNamespaceAndNoOther(Cluster cluster, Namespace own) {
        Namespace other = Namespace.create(cluster);
        NpuUsage usage = sixMinutesOfACardFor(own, other);
        try {
            own.kubectl("create", "rolebinding", "tenant", "--clusterrole=view", "--user=tenant");
            other.start("neighbour", Claim.share("cores: 50, memory: 4Gi"));
            own.start("mine", Claim.share("cores: 20, memory: 2Gi"));
            own.apply(Claim.cards(16).withIdlePods("large"));

            eventually()
                    .untilAsserted(() -> assertThat(npu(own, "top").succeeded())
                            .containsPattern("node-1 .* \\d+/20 ")
                            .containsPattern(own.name() + "/mine .* \\d+/20 ")
                            .doesNotContain("neighbour"));
            assertThat(npu(own, "why", "large").succeeded()).contains("It needs 16 cards", "ask for less");
            eventually()
                    .untilAsserted(() -> assertThat(npu(own, "ranktable", "pod/mine", "--device-port=16700")
                                    .out())
                            .containsPattern("\"server_id\" : \"node-1\"")
                            .containsPattern("\"device_id\" : \"(\\d)\",\\s+\"device_ip\" : \"192.0.2.10\\1\""));
            cluster.client().resource(usage).create();
            assertThat(npu(own, "usage", "--since=1h", "--output=csv")
                            .out()
                            .lines()
                            .skip(1))
                    .singleElement()
                    .asString()
                    .startsWith("\"%s\",0.1".formatted(own.name()));

            assertThat(npu(other, "top").failed()).contains("forbidden");
            assertThat(npu(other, "usage").failed()).contains("forbidden");
            assertThat(npu(own, "top", "--all-namespaces").failed()).contains("forbidden");
            assertThat(own.tryKubectl(QUERY, "create", "--filename=-", "--validate=false", USER)
                            .failed())
                    .contains("never stored");
        } finally {
            cluster.client().resource(usage).delete();
            own.kubectl("delete", "pods", "--all");
            other.empty();
        }
    }

    /** As a billing CronJob does. The driver's image only provides Java. */
    @Test
    void aPodUsesItsServiceAccount(Namespace test) {
        test.kubectl(
                "create",
                "rolebinding",
                "viewer",
                "--clusterrole=view",
                "--serviceaccount=" + test.name() + ":default");
        test.apply("""
                apiVersion: v1
                kind: Pod
                metadata: {name: job}
                spec:
                  restartPolicy: Never
                  volumes: [{name: cli, hostPath: {path: '%s'}}]
                  containers:
                    - name: main
                      image: ascend-dra/driver:dev
                      command: [/cli/bin/kubectl-npu, usage, --output=csv]
                      volumeMounts: [{name: cli, mountPath: /cli, readOnly: true}]
                """.formatted(Cluster.CHECKOUT.resolve("cli")));

        eventually()
                .untilAsserted(() ->
                        assertThat(test.tryKubectl("", "logs", "job").out()).contains("\"namespace\","));
    }

    private static NpuUsage sixMinutesOfACardFor(Namespace... namespaces) {
        Instant from = Instant.now().minus(Duration.ofMinutes(30));
        LocalDate day = LocalDate.ofInstant(from, ZoneOffset.UTC);
        List<Interval> intervals = Stream.of(namespaces)
                .map(namespace -> new Interval(
                        new UsageKey(namespace.name(), "ascend-npu", "910B4", "", Map.of(), false),
                        100,
                        1024,
                        from.toEpochMilli(),
                        from.toEpochMilli() + 360_000))
                .toList();
        return BillingFormat.write(
                new NodeUsage(day + "-node-gone", day, 400, "gone", false, null, intervals, List.of()), null);
    }

    private static Command npu(Namespace namespace, String... arguments) {
        return namespace
                .cluster()
                .exec(
                        "",
                        Stream.of(
                                        Stream.of("kubectl", "npu"),
                                        Stream.of(arguments),
                                        Stream.of("-n", namespace.name(), USER))
                                .flatMap(part -> part)
                                .toArray(String[]::new));
    }
}
