package io.ascenddra.test.legacy;

import static io.ascenddra.test.cluster.Cluster.eventually;
import static io.ascenddra.test.legacy.LegacyPods.pod;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.Bytes;
import io.ascenddra.api.node.Chip;
import io.ascenddra.api.node.NodeReport;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import io.ascenddra.test.cluster.PaperNodes;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Servers of other shapes, on paper, with the real scheduler. The chips that are out leave one right answer each. */
@OnCluster
class ServerShapesIT {
    private record Shape(
            String model, int chips, int aiCores, String memory, int perGroup, int perCard, Set<Integer> out) {}

    private record Case(Shape shape, String limits, String metadata, String devices) {}

    private static final List<Case> CASES = List.of(
            new Case(
                    new Shape("910A", 8, 32, "28Gi", 4, 1, Set.of(5)),
                    "~Ascend910: 4",
                    "",
                    "card-0 card-1 card-2 card-3"),
            new Case(
                    new Shape("910B2", 16, 24, "60Gi", 8, 1, Set.of(0, 1, 2, 3, 4, 10, 11, 12, 13, 14, 15)),
                    "~Ascend910: 3",
                    "",
                    "card-5 card-6 card-7"),
            new Case(new Shape("910B2", 16, 24, "60Gi", 8, 1, Set.of()), "~Ascend910: 16", "", "(card-\\d+ ?){16}"),
            new Case(
                    new Shape("A3", 16, 24, "60Gi", 16, 2, Set.of(0, 5, 6, 9, 12, 15)),
                    "~Ascend910C: 4",
                    "",
                    "card-10 card-11 card-2 card-3"),
            new Case(
                    new Shape("A3", 16, 24, "60Gi", 16, 2, Set.of(0, 2, 5, 6, 9, 12, 15)),
                    "~Ascend910: 2",
                    "",
                    "card-10 card-11"),
            new Case(new Shape("310P3", 4, 8, "41Gi", 4, 2, Set.of(2)), "~Ascend310P: 2", "", "card-0 card-1"),
            new Case(
                    new Shape("310P3", 2, 8, "19Gi", 2, 1, Set.of()),
                    "~npu-core: 8",
                    "labels: {ring-controller.atlas: ascend-310P, vnpu-dvpp: 'null'}",
                    "card-\\d"),
            new Case(
                    new Shape("310P3", 2, 8, "19Gi", 2, 1, Set.of()),
                    "~Ascend310P: 1, ~Ascend310P-memory: 4096",
                    "",
                    "vnpu-\\d-vir02-\\d"),
            new Case(
                    new Shape("310P3", 2, 8, "41Gi", 2, 1, Set.of()),
                    "~vnpu-number: 1, ~vnpu-cores: 5, ~vnpu-memory.1Gi: 8",
                    "annotations: {~vnpu-mode: hard}",
                    "vnpu-\\d-vir02-1c-\\d"),
            new Case(
                    new Shape("910B2", 2, 24, "60Gi", 8, 1, Set.of()),
                    "~Ascend910B2: 1, ~Ascend910B2-memory: 65536",
                    "",
                    "card-\\d"),
            new Case(
                    new Shape("910B2", 2, 24, "60Gi", 8, 1, Set.of()),
                    "~Ascend910B2: 1, ~Ascend910B2-memory: 2000",
                    "",
                    "vnpu-\\d-vir06-1c-16g-\\d"),
            new Case(
                    new Shape("910B3", 16, 20, "60Gi", 8, 1, Set.of(1, 2, 3, 4, 5, 6, 7, 10, 11, 12, 13, 14, 15)),
                    "~Ascend910B3: 2, ~Ascend910B3-memory: 65536, ~Ascend910B3-core: 50",
                    "annotations: {~vnpu-mode: hami-core}",
                    "share-8 share-9"));

    @Test
    void translatedRequestsLandOnChipsThatWorkTogether(Cluster cluster, Namespace test) {
        try (PaperNodes nodes = PaperNodes.create(cluster, CASES.size())) {
            for (int i = 0; i < CASES.size(); i++) {
                Shape shape = CASES.get(i).shape();
                nodes.report(
                        nodes.names().get(i),
                        idle -> new NodeReport(
                                idle.phase(),
                                null,
                                null,
                                idle.driverVersion(),
                                idle.summary(),
                                chips(shape),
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

    private static List<Chip> chips(Shape shape) {
        return IntStream.range(0, shape.chips())
                .mapToObj(i -> new Chip(
                        i,
                        shape.model(),
                        "DIE-" + i,
                        i / shape.perCard(),
                        i / shape.perGroup(),
                        0,
                        "0000:%02x:00.0".formatted(i),
                        null,
                        null,
                        shape.aiCores(),
                        Bytes.parse(shape.memory()),
                        shape.out().contains(i) ? "out for the test" : null,
                        null,
                        null,
                        null))
                .toList();
    }
}
