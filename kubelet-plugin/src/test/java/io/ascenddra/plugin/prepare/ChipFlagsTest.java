package io.ascenddra.plugin.prepare;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.plugin.TestClaim;
import io.ascenddra.plugin.TestNode;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ChipFlagsTest {
    private static final TestClaim SHARE = TestClaim.share("share", 1, "memory: 1Gi");

    @TempDir
    Path folder;

    @Test
    void aChipChangesBetweenCardAndShareAfterItsContainerHasEnded() throws Exception {
        try (TestNode node = new TestNode(folder, "2x910B4")) {
            node.host
                    .startContainer(folder.resolve("first"), 1)
                    .destroyForcibly()
                    .waitFor();
            node.prepare(SHARE);
            assertThat(node.hardware.hdk().shareFlag(1)).isTrue();

            node.host
                    .startContainer(folder.resolve("second"), 1)
                    .destroyForcibly()
                    .waitFor();
            node.unprepare("share");
            assertThat(node.hardware.hdk().shareFlag(1)).isFalse();
        }
    }

    @Test
    void onlyTheContainerThatStillHoldsTheChipIsNamed() throws Exception {
        try (TestNode node = new TestNode(folder, "2x910B4")) {
            Process other = node.host.startContainer(folder.resolve("other"), 0);
            Process holder = node.host.startContainer(folder.resolve("holder"), 1);
            try {
                assertThat(node.tryPrepare(SHARE)).contains("chip 1", "(host pid " + holder.pid() + ")");
            } finally {
                other.destroyForcibly().waitFor();
                holder.destroyForcibly().waitFor();
            }
            node.prepare(SHARE);
        }
    }

    @Test
    void anA3DieHasNoSharesWhileItsSiblingIsACard() throws Exception {
        try (TestNode node = new TestNode(folder, "4xA3")) {
            node.prepare(TestClaim.of("card", "card-0"));
            node.prepare(TestClaim.share("share", 2, "memory: 1Gi"));
            assertThat(node.report().chips())
                    .filteredOn(chip -> chip.cannotShare() != null)
                    .extracting("index")
                    .containsExactly(1);

            node.unprepare("card");
            assertThat(node.report().chips()).extracting("cannotShare").containsOnlyNulls();
        }
    }

    @Test
    void sharesThatTheSiblingBlockedReturnWhenItIsFree() throws Exception {
        try (TestNode node = new TestNode(folder, "2xA3")) {
            node.prepare(TestClaim.of("card", "card-0"));
            Process holder = node.host.startContainer(folder.resolve("holder"), 0);
            try {
                assertThat(node.tryPrepare(SHARE)).contains("cannot change");
                node.now = node.now.plusSeconds(60);
                assertThat(node.tryPrepare(SHARE)).contains("cannot change");
            } finally {
                holder.destroyForcibly().waitFor();
            }
            node.unprepare("card");

            assertThat(node.report().chips()).extracting("cannotShare").containsOnlyNulls();
        }
    }

    @Test
    void anA3DieBecomesACardAlthoughItsSiblingKeepsTheFlagOn() throws Exception {
        try (TestNode node = new TestNode(folder, "2xA3")) {
            node.prepare(SHARE);
            node.prepare(TestClaim.of("sibling", "card-0"));
            Process holder = node.host.startContainer(folder.resolve("holder"), 0);
            try {
                node.unprepare("share");
                node.prepare(TestClaim.of("card", "card-1"));
                assertThat(node.hardware.hdk().shareFlag(1)).isTrue();
            } finally {
                holder.destroyForcibly().waitFor();
            }
        }
    }

    @Test
    void aCardIsPreparedAgainAlthoughItsOwnContainerKeepsTheFlagOn() throws Exception {
        try (TestNode node = new TestNode(folder, "2x910B4")) {
            TestClaim card = TestClaim.of("card", "card-1");
            node.prepare(card);
            node.hardware.hdk().setShareFlag(1, true);
            Process holder = node.host.startContainer(folder.resolve("holder"), 1);
            try {
                assertThat(node.tryPrepare(card)).isEmpty();
                assertThat(node.hardware.hdk().shareFlag(1)).isTrue();
            } finally {
                holder.destroyForcibly().waitFor();
            }
        }
    }
}
