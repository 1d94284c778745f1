package io.ascenddra.plugin.lending;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.Bytes;
import io.ascenddra.api.node.SpareOffer;
import io.ascenddra.plugin.TestClaim;
import io.ascenddra.plugin.TestNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A 910B4 has 28Gi, so the margin is 2.8Gi. */
class OffersTest {
    @TempDir
    Path folder;

    private LendingNode lending;
    private TestNode node;

    @BeforeEach
    void start() throws IOException {
        lending = new LendingNode(folder, "2x910B4", LendingNode.ON);
        node = lending.node;
    }

    @AfterEach
    void stop() throws IOException {
        lending.close();
    }

    private String memoryAfter(int seconds) {
        return lending.offerAfter(seconds).memory().toString();
    }

    @Test
    void anIdleChipOffersAllButTheMarginHoweverMuchOfThatIsLent() throws IOException {
        SpareOffer idle = new SpareOffer(0, Bytes.parse("25Gi"), 20, 40, null);
        assertThat(lending.offerAfter(0)).isEqualTo(idle);

        lending.borrow("batch", 10);
        lending.uses("batch", 10);

        assertThat(lending.offerAfter(1)).isEqualTo(idle);
    }

    @Test
    void anOwnerCountsInFullForItsFirstWindowAndThenWithItsRecentPeak() throws IOException {
        node.prepare(TestClaim.share("serve", 0, "memory: 28Gi, processes: 6"));
        lending.uses("serve", 6);
        assertThat(lending.offerAfter(0))
                .isEqualTo(SpareOffer.none(0, "a share lends nothing until its use is measured for 100 s"));
        assertThat(memoryAfter(99)).isEqualTo("0Gi");
        assertThat(lending.offerAfter(1)).isEqualTo(new SpareOffer(0, Bytes.parse("19Gi"), 19, 34, null));

        lending.uses("serve", 15);
        assertThat(memoryAfter(1)).isEqualTo("10Gi");
        lending.uses("serve", 6);
        assertThat(memoryAfter(100)).isEqualTo("10Gi");
        assertThat(memoryAfter(1)).isEqualTo("19Gi");

        lending.uses("serve", 25);
        assertThat(lending.offerAfter(1).whyNone()).isEqualTo("recent peaks of use and the margin leave less than 1Gi");
    }

    @Test
    void useRaisesAnOfferOnceAMinuteAndLowersItAtOnce() throws IOException {
        assertThat(memoryAfter(0)).isEqualTo("25Gi");
        lending.uses("host", 8);
        assertThat(memoryAfter(1)).isEqualTo("17Gi");
        lending.uses("host", 9);
        assertThat(memoryAfter(1)).isEqualTo("16Gi");

        lending.uses("host", 4);
        assertThat(memoryAfter(59)).isEqualTo("16Gi");
        assertThat(memoryAfter(1)).isEqualTo("21Gi");
        lending.uses("host", 0);
        assertThat(memoryAfter(59)).isEqualTo("21Gi");
        assertThat(memoryAfter(1)).isEqualTo("25Gi");
    }

    @Test
    void aRecallThatNoReadingExplainsLowersTheOfferForAWindow() throws IOException {
        node.prepare(TestClaim.share("serve", 0, "memory: 28Gi"));
        memoryAfter(0);
        assertThat(memoryAfter(100)).isEqualTo("25Gi");
        lending.borrow("stays", 4);
        lending.borrow("batch", 12);

        lending.markRecalled("serve", "batch", Duration.ZERO);
        node.unprepare("batch");

        assertThat(memoryAfter(1)).isEqualTo("13Gi");
        assertThat(node.tryPrepare(TestClaim.spare("again", 0, "memory: 12Gi"))).contains("no longer has that much");
        assertThat(memoryAfter(99)).isEqualTo("13Gi");
        assertThat(memoryAfter(1)).isEqualTo("25Gi");
    }

    @Test
    void onlyAReadingThatChangesAChipsRoomAsksForAReport() throws IOException {
        node.lender().sample();
        assertThat(node.lender().sample()).isFalse();

        lending.uses("host", 8);

        assertThat(node.lender().sample()).isTrue();
    }

    @Test
    void theEndOfAnOwnerRaisesTheOfferAtOnce() throws IOException {
        node.prepare(TestClaim.share("serve", 0, "memory: 20Gi"));
        assertThat(memoryAfter(0)).isEqualTo("5Gi");
        lending.uses("host", 1);
        assertThat(memoryAfter(1)).isEqualTo("4Gi");

        node.unprepare("serve");

        assertThat(memoryAfter(1)).isEqualTo("24Gi");
    }

    @Test
    void whatABorrowerUsesBeyondItsQuotaIsNotOffered() throws IOException {
        lending.borrow("batch", 4);
        lending.uses("batch", 7);

        assertThat(memoryAfter(0)).isEqualTo("22Gi");
    }

    @Test
    void cardsVnpusAndSharesThatRefuseLendNothing() {
        node.prepare(TestClaim.of("card", "card-0"));
        node.prepare(TestClaim.of("vnpu", "vnpu-1-vir05-1c-8g-0"));
        assertThat(lending.offerOf(0)).isEqualTo(SpareOffer.none(0, "the chip is in use as a card"));
        assertThat(lending.offerOf(1)).isEqualTo(SpareOffer.none(1, "the chip is split into vNPUs"));

        node.unprepare("card");
        node.prepare(TestClaim.share("serve", 0, "memory: 1Gi").configured("kind: ShareConfig, lend: false"));

        assertThat(lending.offerOf(0)).isEqualTo(SpareOffer.none(0, "a share on the chip has lend: false"));
    }

    @Test
    void aChipLendsNothingWhileItsUseIsUnknown() {
        lending.hdkFails = true;
        assertThat(lending.offerAfter(0).whyNone()).startsWith("the HDK does not report");
        lending.hdkFails = false;
        assertThat(memoryAfter(1)).isEqualTo("25Gi");
    }

    @Test
    void aChipLendsNothingBesideAShimThatCannotWaitForMemory() throws IOException {
        node.prepare(TestClaim.share("serve", 0, "memory: 1Gi"));
        Files.delete(node.state
                .resolve("shims")
                .resolve(lending.entry("serve").shim())
                .resolve("loans-v1"));

        node.restartWithShim(Files.writeString(folder.resolve("later-shim"), "a later build"));

        assertThat(lending.offerAfter(0).whyNone()).isEqualTo("a share from before the upgrade cannot wait for memory");
    }

    @Test
    void aRestartedPluginMeasuresEveryOwnerAgain() throws IOException {
        node.prepare(TestClaim.share("serve", 0, "memory: 20Gi"));
        memoryAfter(0);
        assertThat(memoryAfter(100)).isEqualTo("25Gi");

        node.recover();

        assertThat(memoryAfter(1)).isEqualTo("5Gi");
    }
}
