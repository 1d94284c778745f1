package io.ascenddra.plugin.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.hdk.SimulatedHost;
import io.ascenddra.plugin.TestClaim;
import io.ascenddra.plugin.TestNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Runs random, often conflicting claims with crashes, HDK failures and reboots, and checks the node after each step.
 */
class RandomHistoryTest {
    private static final int STEPS = 150;

    private final KillSwitch killSwitch = new KillSwitch();
    private final Map<String, TestClaim> requested = new TreeMap<>();

    /** The claims that were prepared successfully, and that the test has not tried to unprepare. */
    private final Set<String> prepared = new TreeSet<>();

    private final Set<Integer> foreign = new HashSet<>();
    private Random random;
    private TestNode node;
    private int kills;

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4})
    void theLedgerAgreesWithTheHardwareAfterEveryStep(int seed, @TempDir Path folder) throws IOException {
        random = new Random(seed);
        try (TestNode opened = new TestNode(
                folder,
                SimulatedHost.install(folder.resolve("host"), "3x910B4"),
                CrashTest.LENDING,
                killSwitch::wrap)) {
            node = opened;
            foreign.add(Integer.valueOf(
                    node.host.run("create-vnpu --chip 2 --template vir05_1c_8g").strip()));
            Set<String> everPrepared = new HashSet<>();
            Set<String> recalled = new HashSet<>();
            for (int step = 0; step < STEPS; step++) {
                runWithRandomFailure(request("c" + step));
                node.ledger.entries().stream()
                        .filter(entry -> entry.recall().isPresent())
                        .forEach(entry -> recalled.add(entry.uid()));
                prepared.removeAll(recalled);
                Invariants.assertConsistent(node, foreign, prepared);
                everPrepared.addAll(prepared);
            }
            assertThat(everPrepared).hasSizeGreaterThan(10);
            assertThat(recalled).isNotEmpty();
            assertThat(kills).isGreaterThan(5);
            requested.keySet().forEach(node::unprepare);
            node.recover();
            assertThat(node.ledger.entries()).isEmpty();
            Invariants.assertNoOrphan(node, foreign);
        }
    }

    private Runnable request(String name) {
        if (requested.size() > random.nextInt(8)) {
            String old = pick(List.copyOf(requested.keySet()));
            return random.nextInt(4) == 0 ? () -> prepare(requested.get(old)) : () -> unprepare(old);
        }
        int chip = random.nextInt(3);
        TestClaim claim = pick(List.of(
                TestClaim.of(name, "card-" + chip),
                TestClaim.of(name, "vnpu-" + chip + "-vir05-1c-8g-0"),
                TestClaim.of(name, "vnpu-" + chip + "-vir10-3c-16g-0"),
                TestClaim.share(name, chip, "cores: 40, memory: 8Gi"),
                TestClaim.spare(name, chip, "memory: 12Gi"),
                TestClaim.spare(name, chip, "memory: 4Gi")));
        requested.put(name, claim);
        return () -> prepare(claim);
    }

    private void runWithRandomFailure(Runnable request) throws IOException {
        switch (random.nextInt(8)) {
            case 0, 1 -> {
                kills += killSwitch.killAfter(random.nextInt(20), request) ? 1 : 0;
                node.recover();
            }
            case 2, 3 -> {
                String call = pick(CrashTest.DCMI_CALLS);
                node.host.run("fail --call %s --code -8005 --times %d %s"
                        .formatted(call, 1 + random.nextInt(3), pick(List.of("", "--after-effect"))));
                request.run();
                node.host.run("fail --call %s --code 0 --times 0".formatted(call));
            }
            case 4 -> {
                request.run();
                boolean restored = random.nextInt(4) > 0;
                node.reboot(restored);
                foreign.removeIf(id -> !restored);
                node.recover();
            }
            default -> request.run();
        }
    }

    private void prepare(TestClaim claim) {
        String error = node.tryPrepareAtOnce(claim);
        if (error.contains("a borrower of its chips")) {
            node.settleLoans();
            error = node.tryPrepareAtOnce(claim);
        }
        if (error.isEmpty()) {
            prepared.add(claim.name());
        }
    }

    private void unprepare(String claim) {
        prepared.remove(claim);
        if (node.tryUnprepare(claim).isEmpty()) {
            requested.remove(claim);
        }
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
