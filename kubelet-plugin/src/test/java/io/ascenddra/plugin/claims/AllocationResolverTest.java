package io.ascenddra.plugin.claims;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.Bytes;
import io.ascenddra.api.claim.Policy;
import io.ascenddra.api.claim.ShareSize;
import io.ascenddra.hdk.SimulatedHost;
import io.ascenddra.plugin.TestClaim;
import io.ascenddra.plugin.TestNode;
import io.ascenddra.plugin.ledger.Grant;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AllocationResolverTest {
    @TempDir
    Path folder;

    private static Grant grant(TestNode node, TestClaim claim) {
        node.prepare(claim);
        return node.ledger.find(claim.name()).orElseThrow().grants().get(0);
    }

    @Test
    void claimParametersOverrideClassParametersInAnyOrder() throws IOException {
        try (TestNode node = new TestNode(folder, "1x910B4")) {
            TestClaim claim = TestClaim.share("a", 0, "cores: 30, memory: 8Gi")
                    .configured("FromClaim", "npu", "kind: ShareConfig, policy: fixed-share")
                    .configured("FromClass", "npu", "kind: ShareConfig, policy: elastic");
            assertThat(grant(node, claim)).extracting("policy").isEqualTo(Policy.FIXED_SHARE);
        }
    }

    @Test
    void claimParametersCannotOverrideClassRules() throws IOException {
        String rules = "kind: ClassRules, max: {cores: 30, devices: 1}, policies: [fixed-share, best-effort]";
        try (TestNode node = new TestNode(folder, "2x910B4")) {
            TestClaim allowed =
                    TestClaim.share("a", 0, "cores: 30, memory: 8Gi").configured("FromClass", "", rules);
            TestClaim large = TestClaim.share("a", 0, "cores: 31, memory: 8Gi").configured("FromClass", "", rules);

            assertThat(node.tryPrepare(large.configured("kind: ShareConfig, policy: fixed-share")))
                    .contains("maximum is 30");
            assertThat(node.tryPrepare(large.configured("kind: ClassRules, max: {cores: 100}")))
                    .contains("a claim cannot set them");
            assertThat(node.tryPrepare(allowed.configured("kind: ShareConfig, policy: elastic")))
                    .contains("does not allow policy elastic");
            assertThat(node.tryPrepare(allowed.and("more", "share-1"))).contains("devices is 2");
            assertThat(grant(node, allowed.configured("kind: ShareConfig")))
                    .extracting("policy")
                    .isEqualTo(Policy.FIXED_SHARE);
        }
    }

    @Test
    void parametersForAnUnallocatedAlternativeAreAccepted() throws IOException {
        try (TestNode node = new TestNode(folder, "2x910B4")) {
            TestClaim claim = TestClaim.of("a", "card-0")
                    .and("other/whole", "card-1")
                    .configured("FromClaim", "other", "kind: CardConfig, shared: true")
                    .configured("kind: ShareConfig, policy: elastic");
            node.prepare(claim);
            assertThat(node.ledger.find("a").orElseThrow().grants())
                    .containsExactly(new Grant.Card(0, false), new Grant.Card(1, true));
        }
    }

    @Test
    void aFixedShareGetsAnEqualPart() throws IOException {
        SimulatedHost host = SimulatedHost.install(folder.resolve("host"), "1x910B4");
        try (TestNode node = new TestNode(folder, host, "fixedChips: [{shares: 10}]")) {
            assertThat(grant(node, TestClaim.of("a", "share-0-3")))
                    .extracting("size", "policy")
                    .containsExactly(new ShareSize(10, Bytes.mib(2867)), Policy.ELASTIC);
        }
    }

    @Test
    void anInvalidClaimIsRefusedWithARemedy() throws IOException {
        try (TestNode node = new TestNode(folder, "1x910B4")) {
            assertThat(node.tryPrepare(TestClaim.share("a", 0, "cores: 30"))).contains("add capacity.requests.memory");
            assertThat(node.tryPrepare(TestClaim.share("a", 0, "memory: 1Gi")
                            .configured("kind: ShareConfig, policy: fixed-share")))
                    .isEqualTo(
                            "claim ml/a: policy fixed-share needs a share of the cores; add capacity.requests.cores (1 to 100), or use best-effort");
            assertThat(node.tryPrepare(TestClaim.of("a", "card-0").configured("kind: ShareConfig")))
                    .contains("applies to no request");
            assertThat(node.tryPrepare(TestClaim.of("a", "card-5"))).contains("not allocatable");
            assertThat(node.tryPrepare(TestClaim.of("a", "filler-22"))).contains("not allocatable");
            assertThat(node.tryPrepare(TestClaim.of("a", "vnpu-0-vir05-1c-8g-0, adminAccess: true")))
                    .contains("allows no adminAccess");
            node.assertNothingIsLeft();
        }
    }

    @Test
    void anOldDriverCannotShareButStillServesCards() throws IOException {
        SimulatedHost host = SimulatedHost.install(folder.resolve("host"), "1x910B4", "--driver-version 24.1.rc2");
        try (TestNode node = new TestNode(folder, host, "")) {
            assertThat(node.tryPrepare(TestClaim.share("a", 0, "memory: 1Gi"))).contains("needs driver 25.5.0");
            assertThat(node.tryPrepare(TestClaim.of("a", "card-0").configured("kind: CardConfig, shared: true")))
                    .contains("needs driver 25.5.0", "remove that parameter");
            node.prepare(TestClaim.of("a", "card-0"));
        }
    }
}
