package io.ascenddra.test.legacy;

import static io.ascenddra.test.cluster.Cluster.eventually;
import static io.ascenddra.test.legacy.LegacyPods.pod;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.Bytes;
import io.ascenddra.api.node.Chip;
import io.ascenddra.api.node.NodeReport;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.FakeNodes;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import java.util.List;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * Tests other server topologies, as fake nodes, with the real scheduler. The unavailable chips leave one valid
 * allocation each.
 */
@OnCluster
class ServerShapesIT {
    /** Model, chips, AI cores, memory, chips in a link group and on a card; unavailable chips; request; devices. */
    private static final List<Case> CASES = """
            910A   8 32 28Gi  4 1 ; 5                 ; ~Ascend910: 4  ; ; card-0 card-1 card-2 card-3
            910B2 16 24 60Gi  8 1 ; [0-4]|1[0-5]      ; ~Ascend910: 3  ; ; card-5 card-6 card-7
            910B2 16 24 60Gi  8 1 ;                   ; ~Ascend910: 16 ; ; (card-[0-9]+ ?){16}
            A3    16 24 60Gi 16 2 ; [0569]|12|15      ; ~Ascend910C: 4 ; ; card-10 card-11 card-2 card-3
            A3    16 24 60Gi 16 2 ; [02569]|12|15     ; ~Ascend910: 2  ; ; card-10 card-11
            310P3  4  8 41Gi  4 2 ; 2                 ; ~Ascend310P: 2 ; ; card-0 card-1
            310P3  2  8 19Gi  2 1 ; ; ~npu-core: 8 ; labels: {ring-controller.atlas: ascend-310P, vnpu-dvpp: 'null'} ; card-.
            310P3  2  8 19Gi  2 1 ; ; ~Ascend310P: 1, ~Ascend310P-memory: 4096    ; ; vnpu-.-vir02-.
            310P3  2  8 41Gi  2 1 ; ; ~vnpu-number: 1, ~vnpu-cores: 5, ~vnpu-memory.1Gi: 8 ; annotations: {~vnpu-mode: hard} ; vnpu-.-vir02-1c-.
            910B2  2 24 60Gi  8 1 ; ; ~Ascend910B2: 1, ~Ascend910B2-memory: 65536 ; ; card-.
            910B2  2 24 60Gi  8 1 ; ; ~Ascend910B2: 1, ~Ascend910B2-memory: 2000  ; ; vnpu-.-vir06-1c-16g-.
            910B3 16 20 60Gi  8 1 ; [1-7]|1[0-5] ; ~Ascend910B3: 2, ~Ascend910B3-memory: 65536, ~Ascend910B3-core: 50 ; annotations: {~vnpu-mode: hami-core} ; share-8 share-9
            """.lines().map(Case::parse).toList();

    private record Case(List<Chip> chips, String limits, String metadata, String devices) {
        static Case parse(String row) {
            String[] cells = row.split(" *; *", -1);
            return new Case(server(cells[0].split(" +", -1), cells[1]), cells[2], cells[3], cells[4]);
        }
    }

    @Test
    void translatedRequestsGetInterconnectedChips(Cluster cluster, Namespace test) {
        try (FakeNodes nodes = FakeNodes.create(cluster, CASES.size())) {
            for (int i = 0; i < CASES.size(); i++) {
                List<Chip> chips = CASES.get(i).chips();
                nodes.report(
                        nodes.names().get(i),
                        idle -> new NodeReport(
                                idle.phase(),
                                null,
                                null,
                                idle.driverVersion(),
                                idle.summary(),
                                chips,
                                List.of(),
                                List.of()));
            }
            eventually()
                    .untilAsserted(() -> assertThat(cluster.kubectl(
                                    "get",
                                    "resourceslices",
                                    "--field-selector=spec.nodeName!=" + Cluster.NODE,
                                    "--output=jsonpath={..model.string}"))
                            .doesNotContain("910B4")
                            .contains("910B3"));

            test.apply(IntStream.range(0, CASES.size())
                    .mapToObj(i -> pod(
                            "case-" + i,
                            CASES.get(i).limits(),
                            CASES.get(i).metadata(),
                            "terminationGracePeriodSeconds: 0",
                            "tolerations: [{operator: Exists}]",
                            "nodeSelector: {kubernetes.io/hostname: %s}"
                                    .formatted(nodes.names().get(i))))
                    .toArray(String[]::new));

            for (int i = 0; i < CASES.size(); i++) {
                String pod = "case-" + i;
                eventually()
                        .until(() -> !test.kubectl("get", "pod", pod, "--output=jsonpath={.spec.nodeName}")
                                .isEmpty());
                assertThat(String.join(" ", new TreeSet<>(test.devicesOf(pod))))
                        .as(CASES.get(i).limits())
                        .matches(CASES.get(i).devices());
            }
            test.kubectl("delete", "pods", "--all");
        }
    }

    private static List<Chip> server(String[] shape, String out) {
        return IntStream.range(0, Integer.parseInt(shape[1]))
                .mapToObj(i -> new Chip(
                        i,
                        shape[0],
                        "DIE-" + i,
                        i / Integer.parseInt(shape[5]),
                        i / Integer.parseInt(shape[4]),
                        0,
                        "0000:%02x:00.0".formatted(i),
                        null,
                        null,
                        Integer.parseInt(shape[2]),
                        Bytes.parse(shape[3]),
                        Integer.toString(i).matches(out) ? "out for the test" : null,
                        null,
                        null,
                        null,
                        null,
                        null,
                        null,
                        null))
                .toList();
    }
}
