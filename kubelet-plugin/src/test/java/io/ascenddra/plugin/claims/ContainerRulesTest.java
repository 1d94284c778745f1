package io.ascenddra.plugin.claims;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.node.PreparedDevice;
import io.ascenddra.plugin.TestClaim;
import io.ascenddra.plugin.TestNode;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ContainerRulesTest {
    private static final String CLAIMS =
            "resourceClaims: [{name: a, resourceClaimName: a}, {name: b, resourceClaimName: b}], ";
    private static final String VNPU = "vnpu-0-vir05-1c-8g-0";
    private static final String USES_A = "resources: {claims: [{name: a}]}";
    private static final String TWO = "containers: [{name: one, " + USES_A + "}, {name: two, " + USES_A + "}]";
    private static final String PRIVILEGED =
            "containers: [{name: one, securityContext: {privileged: true}, " + USES_A + "}]";

    private TestNode node;

    @BeforeEach
    void start(@TempDir Path folder) throws IOException {
        node = new TestNode(folder, "2x910B4");
    }

    @AfterEach
    void stop() throws IOException {
        node.close();
    }

    private String prepare(TestClaim claim, String containers) {
        String error = node.withPod(CLAIMS + containers).tryPrepare(claim);
        node.unprepare(claim.name());
        return error;
    }

    @Test
    void twoContainersCanUseOnlyAShareOrASharedCardTogether() {
        assertThat(prepare(TestClaim.of("a", "card-0"), TWO))
                .contains("containers one and two", "CardConfig with shared: true");
        assertThat(prepare(TestClaim.of("a", VNPU), TWO)).contains("a vNPU serves one container");
        assertThat(prepare(TestClaim.of("a", "card-0").configured("kind: CardConfig, shared: true"), TWO))
                .isEmpty();
        assertThat(prepare(TestClaim.share("a", 0, "memory: 1Gi"), TWO)).isEmpty();
    }

    @Test
    void aVnpuCanBeReusedAfterAnInitContainerButNotBesideASidecar() {
        String pod = "initContainers: [{name: first, %s" + USES_A + "}], containers: [{name: main, " + USES_A + "}]";
        assertThat(prepare(TestClaim.of("a", VNPU), pod.formatted(""))).isEmpty();
        assertThat(prepare(TestClaim.of("a", VNPU), pod.formatted("restartPolicy: Always, ")))
                .contains("first and main");
    }

    @Test
    void aContainerWithAVnpuHasNoOtherNpu() {
        TestClaim both = TestClaim.of("a", VNPU).and("other", "card-1");
        assertThat(prepare(both, "containers: [{name: one, " + USES_A + "}]"))
                .contains("container one gets a vNPU and another NPU");
        assertThat(prepare(
                        both,
                        "containers: [{name: one, resources: {claims: [{name: a, request: npu}]}},"
                                + " {name: two, resources: {claims: [{name: a, request: other}]}}]"))
                .isEmpty();
        node.with(TestClaim.of("b", "card-1"));
        assertThat(prepare(
                        TestClaim.of("a", VNPU),
                        "containers: [{name: one, resources: {claims: [{name: a}, {name: b}]}}]"))
                .contains("a vNPU and another NPU");
    }

    @Test
    void aPrivilegedContainerCanUseACardButNotAShare() {
        assertThat(prepare(TestClaim.share("a", 0, "memory: 1Gi"), PRIVILEGED)).contains("remove privileged");
        assertThat(prepare(TestClaim.of("a", "card-0"), PRIVILEGED)).isEmpty();
    }

    @Test
    void adminAccessToAnAllocatedCardNeedsPrivilegeAndReservesNothing() {
        node.prepare(TestClaim.of("b", "card-0"));
        TestClaim admin = TestClaim.of("a", "card-0, adminAccess: true");
        assertThat(prepare(admin, "containers: [{name: one, " + USES_A + "}]")).contains("only a privileged container");
        assertThat(prepare(admin, PRIVILEGED)).isEmpty();
        assertThat(node.report().prepared()).extracting(PreparedDevice::claim).containsExactly("ml/b");
    }

    @Test
    void aUserNamespaceRulesOutOnlyVnpus() {
        String pod = "hostUsers: false, containers: [{name: one, " + USES_A + "}]";

        assertThat(prepare(TestClaim.of("a", VNPU), pod)).contains("container one", "hostUsers: false");
        assertThat(prepare(TestClaim.of("a", "card-0"), pod)).isEmpty();
    }

    @Test
    void aClaimOfAPodGroupIsRefused() {
        node.with(TestClaim.of("a", "card-0"))
                .claim("ml", "a")
                .orElseThrow()
                .getStatus()
                .getReservedFor()
                .get(0)
                .setResource("podgroups");

        assertThat(node.prepareAll("a").get("a").getError()).contains("reserved for a PodGroup");
    }

    @Test
    void aRequestThatNoContainerNamesGetsOneEvent() {
        node.withPod(
                "resourceClaims: [{name: a, resourceClaimName: a}], containers: [{name: main, resources: {claims: [{name: a, request: npu}]}}]");
        node.prepare(TestClaim.of("a", "card-0"));
        assertThat(node.events).isEmpty();
        node.unprepare("a");

        TestClaim claim = TestClaim.of("a", "card-0").and("spare", "card-1");
        node.prepare(claim);
        node.prepare(claim);
        assertThat(node.events).singleElement().satisfies(event -> {
            assertThat(event.about().getName()).isEqualTo("p");
            assertThat(event.message()).contains("no container names request spare", "resources.claims");
        });
    }
}
