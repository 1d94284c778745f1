package io.ascenddra.test.chart;

import static io.ascenddra.test.chart.Request.VERSION;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.Driver;
import io.ascenddra.test.cluster.Claim;
import io.ascenddra.test.cluster.Command;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import io.ascenddra.test.cluster.Pods;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The policy that keeps a second pod off a device that can serve only one. */
@OnCluster
class OnePodIT {
    private static final String OURS = "driver: " + Driver.NAME;
    private static final String CARD = OURS + ", device: card-3";

    @Test
    void aSecondPodOnAVnpuIsPendingWithTheReasonUntilTheFirstIsDeleted(Namespace namespace) {
        namespace.apply(Claim.vnpu("vir05_1c_8g").asClaim("one"), Pods.idle("first", "resourceClaimName: one"));
        namespace.awaitRunning("first");

        namespace.apply(Pods.idle("second", "resourceClaimName: one"));

        namespace.awaitEvent("second", "request npu: a vNPU serves one container", "give each pod its own claim");
        assertThat(namespace.podsIn("Pending")).containsExactly("second");
        namespace.delete("first");
        namespace.awaitRunning("second");
    }

    @Test
    void aCardTakesASecondPodOnlyIfTheLastConfigToCoverItSaysShared(Namespace namespace) {
        createClaim(namespace);

        assertThat(reserveForTwo(namespace, CARD).failed())
                .contains("request npu/a: a card serves one container", "kind: CardConfig, shared: true");
        reserveForTwo(namespace, CARD, shared("", true)).succeeded();
        reserveForTwo(namespace, CARD, shared("npu", true)).succeeded();
        reserveForTwo(namespace, CARD, shared("", false), shared("npu/a", true)).succeeded();
        assertThat(List.of(
                        reserveForTwo(namespace, CARD, shared("npu/b", true)),
                        reserveForTwo(namespace, CARD, shared("npu/a", true), shared("", false))))
                .allSatisfy(refused -> assertThat(refused.failed()).contains("a card serves one container"));
    }

    @Test
    void sharesMonitorsAndOtherDriversDevicesTakeASecondPod(Namespace namespace) {
        namespace.kubectl("label", "namespace", namespace.name(), "resource.kubernetes.io/admin-access=true");
        createClaim(namespace);

        reserveForTwo(namespace, OURS + ", device: share-3").succeeded();
        reserveForTwo(namespace, CARD + ", adminAccess: true").succeeded();
        reserveForTwo(namespace, "driver: gpu.example.com, device: card-3").succeeded();
    }

    private static void createClaim(Namespace namespace) {
        namespace.apply(Claim.of(
                        "{name: npu, firstAvailable: [{name: a, deviceClassName: any}, {name: b, deviceClassName: any}]}")
                .asClaim("claim"));
    }

    private static String shared(String requests, boolean shared) {
        return Request.config(requests, VERSION + ", kind: CardConfig, shared: " + shared);
    }

    /** Makes the scheduler's write as a dry run. */
    private static Command reserveForTwo(Namespace namespace, String device, String... configs) {
        List<String> fromClaim = Stream.of(configs)
                .map(config -> "{source: FromClaim, " + config.substring(1))
                .toList();
        String patch = """
                status:
                  allocation: {devices: {results: [{request: npu/a, pool: pool, %s}], config: %s}}
                  reservedFor: [{resource: pods, name: a, uid: a}, {resource: pods, name: b, uid: b}]
                """.formatted(device, fromClaim);
        return namespace.tryKubectl(
                "", "patch", "resourceclaim/claim", "--subresource=status", "--dry-run=server", "--patch", patch);
    }
}
