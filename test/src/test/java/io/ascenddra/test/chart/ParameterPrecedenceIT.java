package io.ascenddra.test.chart;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.allocation.request.DeviceParameters;
import io.ascenddra.api.Driver;
import io.ascenddra.api.Serialization;
import io.ascenddra.api.claim.Policy;
import io.ascenddra.test.cluster.Claim;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Command;
import io.ascenddra.test.cluster.OnCluster;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The chart's CEL and {@link DeviceParameters} each decide which ShareConfig applies, and must agree. */
@OnCluster
class ParameterPrecedenceIT {
    /** Each config is its requests and its policy. The alternative {@code main/a} has cores, which best-effort must not. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            :best-effort                     | true
            :elastic                         | false
            :best-effort :elastic            | false
            :elastic :Best-Effort            | true
            :best-effort :                   | false
            main:best-effort                 | true
            main/a:best-effort               | true
            main/b:best-effort               | false
            main/a:best-effort main:elastic  | false
            main:elastic main/a:best-effort  | true
            main/a:best-effort main/b:       | true
            """)
    void theLastConfigThatCoversARequestAppliesWhole(String configs, boolean bestEffort, Cluster cluster) {
        String config = Stream.of(configs.split(" ", -1))
                .map(entry -> entry.split(":", -1))
                .map(parts ->
                        "{requests: [%s], opaque: {driver: %s, parameters: {apiVersion: %s, kind: ShareConfig%s}}}"
                                .formatted(
                                        parts[0],
                                        Driver.NAME,
                                        Driver.API_VERSION,
                                        parts[1].isEmpty() ? "" : ", policy: " + parts[1]))
                .collect(joining(", ", ", config: [", "]"));
        String share = "{name: %s, deviceClassName: ascend-share, capacity: {requests: {memory: 1Gi, cores: 10}}}";
        String other = "{name: b, deviceClassName: own-class}";
        String manifest = new Claim(
                        List.of("{name: main, firstAvailable: [%s, %s]}".formatted(share.formatted("a"), other)),
                        config)
                .asClaim("c");
        DeviceParameters parameters = DeviceParameters.of(
                Serialization.create()
                        .unmarshal(manifest, ResourceClaim.class)
                        .getSpec()
                        .getDevices()
                        .getConfig()
                        .stream()
                        .flatMap(entry ->
                                DeviceParameters.Config.of(false, entry.getRequests(), entry.getOpaque()).stream())
                        .toList());

        Command created = cluster.exec(manifest, "kubectl", "create", "--dry-run=server", "--filename=-");

        assertThat(parameters.chosenPolicy("main/a") == Policy.BEST_EFFORT).isEqualTo(bestEffort);
        assertThat(bestEffort ? created.failed() : created.succeeded())
                .contains(bestEffort ? "request main/a: policy best-effort" : "created");
    }
}
