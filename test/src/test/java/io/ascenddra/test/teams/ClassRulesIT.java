package io.ascenddra.test.teams;

import static io.ascenddra.test.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.Driver;
import io.ascenddra.api.claim.Policy;
import io.ascenddra.test.cluster.Claim;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;

@OnCluster
class ClassRulesIT {
    private static final String EXAMPLE = "deploy/examples/teams/class.yaml";

    private static Claim notebook(String size) {
        return Claim.exactly("deviceClassName: notebook, capacity: {requests: {" + size + "}}");
    }

    @Test
    void classRulesAreEnforcedAtApplyAndSetTheDefaultPolicy(Cluster cluster, Namespace test) throws IOException {
        String misspelt = Files.readString(Cluster.CHECKOUT.resolve(EXAMPLE)).replace("policies:", "policy:");
        Claim large = notebook("cores: 31, memory: 2Gi").configured("kind: ShareConfig, policy: fixed-share");
        Claim elastic = notebook("cores: 30, memory: 2Gi").configured("kind: ShareConfig, policy: elastic");
        assertThat(test.tryApply(misspelt).failed()).contains("the nearest valid key is policies");
        test.kubectl("apply", "--filename=" + EXAMPLE);
        try {
            test.start("p", notebook("cores: 30, memory: 2Gi"));

            assertThat(test.tryApply(large.asClaim("c")).failed())
                    .contains("request npu of class notebook: cores is 31, and the class's maximum is 30");
            assertThat(test.tryApply(elastic.asTemplate("t")).failed()).contains("does not allow policy elastic");
            eventually()
                    .untilAsserted(() -> assertThat(cluster.report().prepared())
                            .extracting("policy")
                            .containsExactly(Policy.FIXED_SHARE));
        } finally {
            test.kubectl("delete", "--filename=" + EXAMPLE);
        }
    }

    @Test
    void aShareGetsTheProcessesOfItsClassAndTheSchedulerCountsThem(Namespace test) {
        String deviceClass = """
                apiVersion: resource.k8s.io/v1
                kind: DeviceClass
                metadata: {name: workers}
                spec:
                  selectors: [{cel: {expression: 'device.driver == "%1$s" && device.attributes["%1$s"].type == "share"'}}]
                  config:
                    - opaque: {driver: %1$s, parameters: {apiVersion: %1$s/v1alpha1, kind: ClassRules, min: {processes: 21}}}
                """.formatted(Driver.NAME);
        Claim workers = Claim.exactly("deviceClassName: workers, capacity: {requests: {cores: 10, memory: 4Gi}}")
                .configured("kind: ShareConfig, latencySensitive: true");
        test.apply(deviceClass);
        try {
            test.start("first", workers);
            test.start("second", workers);

            assertThat(test.sh("first", "cat /run/ascend-dra/shares/*/quota").succeeded())
                    .contains("processes=21", "latencySensitive=1");
            assertThat(test.devicesOf("second")).as("a chip guarantees 40").isNotEqualTo(test.devicesOf("first"));
        } finally {
            test.kubectl("delete", "deviceclass", "workers");
        }
    }
}
