package io.ascenddra.plugin.claims;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.doReturn;
import static org.mockito.Mockito.mock;

import io.ascenddra.hdk.Hdk;
import io.ascenddra.hdk.SimulatedHost;
import io.ascenddra.plugin.TestClaim;
import io.ascenddra.plugin.TestNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.mockito.AdditionalAnswers;

class RequestEditsTest {
    private static final String CLAIMS =
            "resourceClaims: [{name: a, resourceClaimName: a}, {name: b, resourceClaimName: b}], ";
    private static final String PRIVILEGED = "securityContext: {privileged: true}, ";

    private TestNode node;

    @BeforeEach
    void start(@TempDir Path folder) throws IOException {
        node = new TestNode(folder, "8x910B4");
    }

    @AfterEach
    void stop() throws IOException {
        node.close();
    }

    private static String container(String name, String fields, String claims) {
        return "{name: %s, %s resources: {claims: [%s]}}".formatted(name, fields, claims);
    }

    private void pod(String... containers) {
        node.withPod(CLAIMS + "containers: " + List.of(containers));
    }

    /** The value of ASCEND_RT_VISIBLE_DEVICES for each of the claim's devices. */
    private List<String> visible(String claim) {
        return values(claim, "ASCEND_RT_VISIBLE_DEVICES");
    }

    private List<String> values(String claim, String variable) {
        return node.spec(claim)
                .get("devices")
                .valueStream()
                .filter(device -> device.get("name").asString().endsWith(".0"))
                .map(device -> device.at("/containerEdits/env")
                        .valueStream()
                        .map(entry -> entry.asString().split("=", 2))
                        .filter(entry -> entry[0].equals(variable))
                        .map(entry -> entry[1])
                        .findFirst()
                        .orElse("unset"))
                .toList();
    }

    @Test
    void everyDeviceOfAPrivilegedContainerListsTheCardsOfAllItsClaimsInOrder() {
        pod(container("main", PRIVILEGED, "{name: a}, {name: b}"));
        TestClaim second = TestClaim.of("b", "card-5");
        node.with(second).prepare(TestClaim.of("a", "card-7", "card-2"));
        node.prepare(second);

        assertThat(visible("a")).containsExactly("2,5,7", "2,5,7");
        assertThat(visible("b")).containsExactly("2,5,7");
    }

    @Test
    void theListHasLogicIdsWhichDifferFromPhysicalOnesWhereAChipIsMissing(@TempDir Path other) throws IOException {
        try (TestNode gap = new TestNode(other, SimulatedHost.install(other.resolve("host"), "4x910B4"), "", hdk -> {
            Hdk renumbered = mock(Hdk.class, AdditionalAnswers.delegatesTo(hdk));
            doReturn(2).when(renumbered).logicId(3);
            return renumbered;
        })) {
            gap.withPod(CLAIMS + "containers: [" + container("main", PRIVILEGED, "{name: a}") + "]");
            gap.prepare(TestClaim.of("a", "card-3"));

            assertThat(gap.spec("a").toString()).contains("ASCEND_RT_VISIBLE_DEVICES=2");
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"1 | 6", "0,2 | 4,7", "0,7 | 4,6,7", "$(X) | 4,6,7", "'' | 4,6,7"})
    void aContainersOwnValueCountsAmongItsCardsAndNeverNamesOthers(String own, String expected) {
        pod(container(
                "main", PRIVILEGED + "env: [{name: ASCEND_RT_VISIBLE_DEVICES, value: '" + own + "'}],", "{name: a}"));
        node.prepare(TestClaim.of("a", "card-7", "card-6", "card-4"));

        assertThat(visible("a")).containsOnly(expected);
    }

    @Test
    void aRequestThatAnUnprivilegedContainerAlsoUsesCarriesNoList() {
        pod(container("side", "", "{name: a, request: npu}"), container("main", PRIVILEGED, "{name: a}"));
        node.prepare(TestClaim.of("a", "card-3").and("more", "card-5"));

        assertThat(visible("a")).containsExactly("unset", "3,5");
    }

    @Test
    void aPrivilegedContainerThatNoRequestCanConfineIsRefused() {
        pod(container("side", "", "{name: a}"), container("main", PRIVILEGED, "{name: a}"));
        assertThat(node.tryPrepare(TestClaim.of("a", "card-3"))).contains("container main", "cannot be confined");

        pod(container("side", PRIVILEGED, "{name: a}"), container("main", PRIVILEGED, "{name: a}"));
        node.prepare(TestClaim.of("a", "card-3"));
        assertThat(visible("a")).containsExactly("3");
    }

    @Test
    void aMonitorWithAdminAccessIsNotConfined() {
        pod(container("main", PRIVILEGED, "{name: a}"));
        node.prepare(TestClaim.of("a", "card-3, adminAccess: true"));

        assertThat(visible("a")).containsExactly("unset");
    }

    @Test
    void theClaimOfAnExtendedResourceConfinesToo() {
        node.withPod(
                "containers: [" + container("main", PRIVILEGED, "") + "]",
                "extendedResourceClaimStatus: {resourceClaimName: a, requestMappings: [{containerName: main, requestName: npu}]}");
        node.prepare(TestClaim.of("a", "card-3"));

        assertThat(visible("a")).containsExactly("3");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void confinementSurvivesARebootAndALostEntry(boolean damaged) throws IOException {
        pod(container("main", PRIVILEGED, "{name: a}"));
        node.prepare(TestClaim.of("a", "card-3"));
        if (damaged) {
            Files.writeString(node.state.resolve("ledger/a.json"), "");
        }
        node.reboot(false);
        node.recover();

        assertThat(visible("a")).containsExactly("3");
    }

    @ParameterizedTest
    @CsvSource({"/etc/hccn.conf, false", "/etc//hccn.conf/, false", "/etc, false", "/etc/hccn, true"})
    void aPodKeepsItsOwnNetworkConfig(String mountPath, boolean getsTheHosts) {
        pod(container("main", "volumeMounts: [{name: v, mountPath: " + mountPath + "}],", "{name: a}"));
        node.prepare(TestClaim.of("a", "card-3"));

        assertThat(node.mounts("a").containsKey("/etc/hccn.conf")).isEqualTo(getsTheHosts);
        assertThat(node.mounts("a")).containsKey("/usr/bin/hccn_tool");
    }

    @Test
    void aPodsOwnPreloadFileIsKeptWithACardAndRefusedWithAShare() {
        pod(container("main", "volumeMounts: [{name: v, mountPath: /etc/ld.so.preload}],", "{name: a}"));

        assertThat(node.tryPrepare(TestClaim.share("a", 0, "memory: 1Gi")))
                .contains("container main", "/etc/ld.so.preload", "LD_PRELOAD");
        node.prepare(TestClaim.of("a", "card-3"));
        assertThat(node.mounts("a")).doesNotContainKey("/etc/ld.so.preload");
    }

    @Test
    void aContainerLearnsThePhysicalChipsOfAllItsClaims() {
        String read = "valueFrom: {fieldRef: {fieldPath: \"metadata.annotations['huawei.com/AscendReal']\"}}";
        pod(container(
                "main",
                "env: [{name: MINE, %s}, {name: ASCEND_VISIBLE_DEVICES, %<s}],".formatted(read),
                "{name: a}, {name: b}"));
        TestClaim second = TestClaim.share("b", 5, "memory: 1Gi");
        node.with(second).prepare(TestClaim.of("a", "card-7", "card-2"));
        node.prepare(second);

        assertThat(values("a", "ASCEND_DRA_CHIPS")).containsExactly("2,5,7", "2,5,7");
        assertThat(values("b", "ASCEND_DRA_CHIPS")).containsExactly("2,5,7");
        assertThat(values("b", "MINE")).containsExactly("Ascend910-2,Ascend910-5,Ascend910-7");
        assertThat(values("b", "ASCEND_VISIBLE_DEVICES")).containsExactly("unset");
    }

    @Test
    void aVnpuNamesItsChipAndNotItsOwnId() {
        pod(container("main", "", "{name: a}"));
        node.prepare(TestClaim.of("a", "vnpu-3-vir05-1c-8g-0"));

        assertThat(values("a", "ASCEND_DRA_CHIPS")).containsExactly("3");
    }

    @Test
    void aRequestWhoseContainersHaveDifferentChipsNamesNone() {
        node.withPod(CLAIMS
                + "initContainers: [%s], containers: [%s]"
                        .formatted(
                                container("init", "", "{name: a, request: npu}"), container("main", "", "{name: a}")));
        node.prepare(TestClaim.of("a", "card-3").and("more", "card-5"));

        assertThat(values("a", "ASCEND_DRA_CHIPS")).containsExactly("unset", "3,5");
    }

    @Test
    void aClaimThatReplicasShareLeavesTheListToTheClaimOfEach() {
        node.withPod(
                "resourceClaims: [{name: a, resourceClaimName: a}, {name: b, resourceClaimTemplateName: t}], containers: [%s]"
                        .formatted(container("main", "", "{name: a}, {name: b}")),
                "resourceClaimStatuses: [{name: b, resourceClaimName: b}]");
        TestClaim own = TestClaim.of("b", "card-5");
        node.with(own).prepare(TestClaim.share("a", 0, "memory: 1Gi"));
        node.prepare(own);

        assertThat(values("a", "ASCEND_DRA_CHIPS")).containsExactly("unset");
        assertThat(values("b", "ASCEND_DRA_CHIPS")).containsExactly("0,5");
    }
}
