package io.ascenddra.plugin.reset;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.mockito.AdditionalAnswers.delegatesTo;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.mock;

import com.google.common.io.Resources;
import io.ascenddra.api.node.Chip;
import io.ascenddra.api.node.Reset.Phase;
import io.ascenddra.hdk.Hdk;
import io.ascenddra.plugin.TestClaim;
import io.ascenddra.plugin.recovery.KillSwitch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ResetCrashTest {
    private final KillSwitch killSwitch = new KillSwitch();

    @TempDir
    Path folder;

    private static String sample() throws IOException {
        return Resources.toString(Resources.getResource("resets-v1.json"), UTF_8);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aResetThatIsKilledAtAnyStepEndsTruthfullyAndRunsAtMostOnce(boolean bootsAtOnce) throws IOException {
        try (ResettableNode node = new ResettableNode(folder, "4x310P3-duo", killSwitch::wrap)) {
            node.plugin.prepare(TestClaim.of("bystander", "card-0"));
            Set<String> outcomes = new HashSet<>();
            boolean killed = true;
            for (int step = 0; killed; step++) {
                node.host.run("mode --boot-ms " + (bootsAtOnce ? 0 : 3600000));
                if (!node.host.run("status").contains("template")) {
                    node.host.run("create-vnpu --chip 2 --template vir01");
                }
                int before = node.resetCounts().get(2);
                String id = node.status().token();
                node.request(3, 2, 3);

                killed = killSwitch.killAfter(step, node::settle);
                node.restart();

                if (!bootsAtOnce && node.resetCounts().get(2) > before) {
                    assertThat(node.plugin.tryPrepare(TestClaim.of("late", "card-2")))
                            .contains("being reset");
                    assertThat(node.report().chips()).extracting(Chip::fault).containsOnlyNulls();
                    node.plugin.deleteClaim("late");
                }
                node.settle();
                node.boot();
                String outcome = node.status().recent().stream()
                        .filter(reset -> reset.id().equals(id))
                        .map(reset -> reset.phase().name())
                        .findFirst()
                        .orElse("LOST");
                outcomes.add(outcome + " after " + (node.resetCounts().get(2) - before));
                assertThat(node.status().underWay()).isEmpty();
                assertThat(node.resetCounts()).startsWith(0, 0);
                assertThat(node.plugin.ledger.entries()).hasSize(1);
            }
            Set<String> expected = new HashSet<>(Set.of("LOST after 0", "FAILED after 0", "SUCCEEDED after 1"));
            if (bootsAtOnce) {
                expected.add("FAILED after 1");
            }
            assertThat(outcomes).isEqualTo(expected);
        }
    }

    @Test
    void aProcessThatStartsWhileChipsBootLeavesTheResetToTheNext() throws IOException {
        try (ResettableNode node = new ResettableNode(folder, "2x310P3")) {
            node.request(1, 1);
            node.settle();
            assertThat(ResetLog.mayBeBooting(node.plugin.state, node.now)).isTrue();

            node.plugin.discover();
            node.restart();
            node.settle();
            assertThat(node.last().phase()).isEqualTo(Phase.BOOTING);
            node.host.run("mode --boot-ms 0");
            assertThat(node.plugin.hardware.hasLateChip()).isTrue();
            node.plugin.discover();
            node.restart();
            node.settle();

            assertThat(node.last().phase()).isEqualTo(Phase.SUCCEEDED);
            assertThat(node.resetCounts()).containsExactly(0, 1);
            assertThat(ResetLog.mayBeBooting(node.plugin.state, node.now)).isFalse();
        }
    }

    @Test
    void aChipThatWasOffTheBusAtTheStartCausesOneRestartWhenItReturns() throws IOException {
        try (ResettableNode node = new ResettableNode(folder, "2x310P3")) {
            Path dev = node.host.root().resolve("dev");
            Files.delete(dev.resolve("davinci1"));
            node.plugin.discover();
            Files.createFile(dev.resolve("davinci1"));
            assertThat(node.plugin.hardware.hasLateChip()).as("chip 1 is known").isFalse();

            Files.createFile(dev.resolve("davinci2"));
            assertThat(node.plugin.hardware.hasLateChip()).isTrue();
            node.plugin.discover();
            assertThat(node.plugin.hardware.hasLateChip()).isFalse();
        }
    }

    @Test
    void aPluginThatShutsDownLeavesTheDriverCallToTheNext() throws IOException {
        try (ResettableNode node = new ResettableNode(folder, "1x910B4")) {
            node.request(0, 0);
            node.reconciler.stop();
            node.boot();
            assertThat(node.resetCounts()).containsExactly(0);

            node.restart();
            node.settle();
            assertThat(node.last().phase()).isEqualTo(Phase.SUCCEEDED);
            assertThat(node.resetCounts()).containsExactly(1);
        }
    }

    @Test
    void aShutdownWaitsForTheDriverCall() throws IOException, InterruptedException {
        CompletableFuture<Void> called = new CompletableFuture<>();
        CompletableFuture<Void> mayReturn = new CompletableFuture<>();
        UnaryOperator<Hdk> slow = hdk -> {
            Hdk wrapped = mock(Hdk.class, delegatesTo(hdk));
            doAnswer(call -> {
                        hdk.reset(0);
                        called.complete(null);
                        return mayReturn.join();
                    })
                    .when(wrapped)
                    .reset(0);
            return wrapped;
        };
        try (ResettableNode node = new ResettableNode(folder, "1x910B4", slow)) {
            node.request(0, 0);
            Thread loop = new Thread(node::settle);
            loop.start();
            called.orTimeout(1, TimeUnit.MINUTES).join();
            Thread hook = new Thread(node.reconciler::stop);
            hook.start();
            await().until(() -> hook.getState() == Thread.State.BLOCKED);

            mayReturn.complete(null);
            hook.join();
            assertThat(node.last().phase()).isEqualTo(Phase.BOOTING);
            loop.join();
        }
    }

    @ParameterizedTest
    @CsvSource({"9, SUCCEEDED, 1", "11, REFUSED, 0"})
    void aStoredIntentIsCarriedOutUnlessItIsOld(int minutes, Phase outcome, int resets) throws IOException {
        try (ResettableNode node = new ResettableNode(folder, "1x910B4")) {
            Files.writeString(node.plugin.state.resolve(ResetLog.FILE), sample());
            node.now = node.now.plus(Duration.ofMinutes(minutes));
            node.restart();
            node.boot();

            assertThat(node.last().phase()).isEqualTo(outcome);
            assertThat(node.resetCounts()).containsExactly(resets);
        }
    }

    @Test
    void aFileThatCannotBeUnderstoodIsSetAside() throws IOException {
        for (String content : List.of(
                "",
                "null",
                "{}",
                sample().substring(0, 40),
                sample().replace(":1,", ":2,"),
                sample().replace("2026-01", "soon"),
                sample().replace("[0]", "null"))) {
            Files.writeString(folder.resolve(ResetLog.FILE), content);

            assertThat(ResetLog.open(folder).resets()).as(content).isEmpty();
            assertThat(folder.resolve("resets.json.damaged")).hasContent(content);
        }
    }
}
