package io.ascenddra.test.e2e;

import static io.ascenddra.test.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.test.cluster.Burn;
import io.ascenddra.test.cluster.Claim;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import io.ascenddra.test.cluster.Pods;
import org.junit.jupiter.api.Test;

@OnCluster
class CardsIT {
    @Test
    void aConfinedContainerCanUseExactlyItsCards(Namespace test) {
        test.start("two", Claim.cards(2));

        assertThat(test.devicesOf("two")).containsExactly("card-7", "card-6");
        assertThat(test.sh("two", "id -u; ls -d /dev/davinci[0-9]*; echo \"[$LD_LIBRARY_PATH$LD_PRELOAD]\"")
                        .succeeded()
                        .lines())
                .containsExactly("65534", "/dev/davinci6", "/dev/davinci7", "[]");
        assertThat(test.sh("two", "npu-smi info").succeeded().lines())
                .filteredOn(line -> line.contains("910B4"))
                .hasSize(2);
        assertThat(test.sh("two", "cat /etc/hccn.conf && command -v hccn_tool").succeeded())
                .contains("address_", "hccn_tool");
        Burn burn =
                Burn.parse(test.sh("two", "npu-burn --alloc 27Gi --seconds 1").succeeded());
        assertThat(burn).extracting("devices", "totalBytes").containsExactly(2, 28L << 30);
        assertThat(burn.busy()).isPositive();
    }

    @Test
    void aPrivilegedContainerComputesOnlyOnTheCardsOfItsClaimsAndKeepsItsOwnHccnConf(Namespace test) {
        String container = Pods.container("main", "{name: a}, {name: b}", Pods.IDLE)
                .replace(
                        "resources:",
                        "volumeMounts: [{name: own, mountPath: /etc/hccn.conf, subPath: conf}], resources:");
        test.kubectl("create", "configmap", "own", "--from-literal=conf=mine");
        test.apply(
                Claim.exactly("deviceClassName: ascend-npu, " + Claim.where("npu.index == 5"))
                        .asClaim("a"),
                Claim.exactly("deviceClassName: ascend-npu, " + Claim.where("npu.index == 2"))
                        .asClaim("b"),
                Pods.privileged(Pods.pod(
                        "privileged",
                        "resourceClaims: [{name: a, resourceClaimName: a}, {name: b, resourceClaimName: b}]",
                        "volumes: [{name: own, configMap: {name: own}}]",
                        "containers: [" + container + "]")));
        test.awaitRunning("privileged");

        assertThat(test.burn("privileged", "--alloc 1Gi"))
                .extracting("devices", "error")
                .containsExactly(2, 0);
        assertThat(test.sh("privileged", "echo $ASCEND_RT_VISIBLE_DEVICES; cat /etc/hccn.conf")
                        .succeeded()
                        .lines())
                .containsExactly("2,5", "mine");
    }

    @Test
    void aPodWithoutAClaimSeesNoNpu(Namespace test) {
        test.apply(Pods.pod("plain", "containers: [" + Pods.container("main", "", Pods.IDLE) + "]"));
        test.awaitRunning("plain");

        assertThat(test.sh("plain", "ls /dev; command -v npu-smi").out())
                .contains("null")
                .doesNotContain("davinci", "npu-smi");
        assertThat(test.burn("plain", "").devices()).isZero();
    }

    @Test
    void aPodKeepsItsOwnLoaderVariablesAndItsMountOfTheHostsUsrLocalStaysUntouched(Cluster cluster, Namespace test) {
        String usrLocal = "/var/lib/ascend-dra-simulator/usr/local";
        String before = cluster.exec("", "find", usrLocal).succeeded();
        String container = Pods.container("main", "{name: npu}", Pods.IDLE)
                .replace(
                        "resources:",
                        "env: [{name: LD_LIBRARY_PATH, value: /mine}, {name: LD_PRELOAD, value: libm.so.6}], volumeMounts: [{name: host, mountPath: /usr/local}], resources:");
        test.apply(
                Claim.share("memory: 2Gi").asClaim("npu"),
                Pods.pod(
                        "legacy",
                        "resourceClaims: [{name: npu, resourceClaimName: npu}]",
                        "volumes: [{name: host, hostPath: {path: " + usrLocal + "}}]",
                        "containers: [" + container + "]"));
        test.awaitRunning("legacy");

        assertThat(test.sh("legacy", "echo $LD_LIBRARY_PATH $LD_PRELOAD; npu-smi info")
                        .succeeded())
                .startsWith("/mine libm.so.6\n")
                .contains("910B4");
        assertThat(test.burn("legacy", "").totalBytes()).isEqualTo(2L << 30);
        assertThat(cluster.exec("", "find", usrLocal).succeeded()).isEqualTo(before);
    }

    @Test
    void celSelectsByModelMemoryAndTemplate(Namespace test) {
        test.apply(
                Claim.exactly("deviceClassName: ascend-npu, " + Claim.where("npu.model == '910B4' && npu.index == 4"))
                        .withIdlePods("model"),
                Claim.exactly("deviceClassName: ascend-npu, " + Claim.where("npu.model == '310P3'"))
                        .withIdlePods("absent"),
                Claim.exactly("deviceClassName: ascend-vnpu, "
                                + Claim.where("size.memory.isGreaterThan(quantity('8Gi'))"))
                        .withIdlePods("memory"),
                Claim.vnpu("vir10_4c_16g_m").withIdlePods("template"));
        test.awaitRunning("model", "memory", "template");
        test.awaitEvent("absent", "cannot allocate all claims");

        assertThat(test.devicesOf("model")).containsExactly("card-4");
        assertThat(test.burn("memory", "").totalBytes()).isEqualTo(14L << 30);
        assertThat(test.devicesOf("template").get(0)).contains("vir10-4c-16g-m");
    }

    @Test
    void npunodesCountsTheChipsByUse(Cluster cluster, Namespace test) {
        test.start("whole", Claim.cards(2));
        test.start("split", Claim.vnpu("vir05_1c_8g"));
        test.start("shared", Claim.share("memory: 1Gi"));

        eventually()
                .untilAsserted(
                        () -> assertThat(cluster.kubectl("get", "npunodes").replaceAll(" +", " "))
                                .contains(
                                        "NAME STATUS MODEL CHIPS HEALTHY FREE WHOLE PARTITIONED SHARED",
                                        "node-1 Serving 910B4 8 8 4 2 1 1"));
    }

    @Test
    void aChipWithAMajorAlarmIsWithheldUntilItIsHealthy(Cluster cluster) {
        cluster.simulator("health", "--chip", "7", "--level", "2");
        try {
            eventually()
                    .untilAsserted(
                            () -> assertThat(cluster.offered("card")).hasSize(7).doesNotContain("card-7"));
        } finally {
            cluster.simulator("health", "--chip", "7", "--level", "0");
        }
        eventually().untilAsserted(() -> assertThat(cluster.offered("card")).hasSize(8));
    }

    @Test
    void deletedSlicesAreRecreated(Cluster cluster) {
        cluster.kubectl("delete", "resourceslices", "--all", "--wait=false");
        eventually().untilAsserted(() -> assertThat(cluster.offered("card")).hasSize(8));
    }
}
