package io.ascenddra.plugin.lending;

import static org.mockito.AdditionalAnswers.delegatesTo;
import static org.mockito.ArgumentMatchers.anyInt;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.doReturn;
import static org.mockito.Mockito.mock;

import com.google.common.util.concurrent.Uninterruptibles;
import io.ascenddra.api.node.SpareOffer;
import io.ascenddra.daemon.ControlLoop;
import io.ascenddra.hdk.Hdk;
import io.ascenddra.hdk.Sensors;
import io.ascenddra.hdk.SimulatedHost;
import io.ascenddra.plugin.TestClaim;
import io.ascenddra.plugin.TestNode;
import io.ascenddra.plugin.ledger.Entry;
import io.ascenddra.plugin.ledger.Grant;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** A node that lends. Its containers are child processes with made-up mounts, and the test sets what the HDK reports of chip 0. */
final class LendingNode implements AutoCloseable {
    static final String ON = "spare: {enabled: true, windowSeconds: 100, marginPercent: 10, graceSeconds: 5}";
    private static final long FIRST_MADE_UP_PID = 5_000_000;

    final TestNode node;
    volatile boolean hdkFails;
    private final Map<Long, Long> bytesByPid = new ConcurrentHashMap<>();
    private final List<String> users = new ArrayList<>();
    private final List<Process> containers = new ArrayList<>();
    private final List<ControlLoop> loops = new ArrayList<>();

    LendingNode(Path folder, String chips, String settings) throws IOException {
        node = new TestNode(
                folder, SimulatedHost.install(folder.resolve("host"), chips), settings, this::withMadeUpProcesses);
        node.now = Instant.now();
        withPriority(0);
    }

    private Hdk withMadeUpProcesses(Hdk real) {
        Sensors sensors = mock(Sensors.class, delegatesTo(real.sensors()));
        doAnswer(call -> Optional.of(bytesByPid.entrySet().stream()
                                .filter(process -> call.getArgument(0).equals(0))
                                .map(process -> new Sensors.ProcessMemory(process.getKey(), process.getValue()))
                                .toList())
                        .filter(found -> !hdkFails))
                .when(sensors)
                .readProcesses(anyInt());
        Hdk hdk = mock(Hdk.class, delegatesTo(real));
        doReturn(sensors).when(hdk).sensors();
        return hdk;
    }

    void withPriority(int priority) {
        node.withPod("priority: %d, containers: [{name: main}]".formatted(priority), "phase: Running");
    }

    /** The next borrower is younger by at least the ledger's millisecond. */
    void borrow(String claim, int gib) {
        node.prepare(TestClaim.spare(claim, 0, "memory: " + gib + "Gi"));
        while (System.currentTimeMillis() == entry(claim).usage().since()) {
            Thread.onSpinWait();
        }
    }

    /** A name that is no claim's stands for a process of the host. */
    void uses(String claim, int gib) throws IOException {
        if (!users.contains(claim)) {
            users.add(claim);
        }
        long pid = FIRST_MADE_UP_PID + users.indexOf(claim);
        node.mountShare(pid, claim);
        bytesByPid.put(pid, (long) gib << 30);
    }

    /** The process of {@link #uses} ends, but the driver goes on listing its memory. */
    void endsUnfreed(String claim) throws IOException {
        Files.delete(node.proc.resolve(FIRST_MADE_UP_PID + users.indexOf(claim) + "/mountinfo"));
    }

    void freeAll() {
        bytesByPid.clear();
    }

    /** Returns once the script has printed a line. */
    Process startContainer(String claim, String script) throws IOException {
        Process container = new ProcessBuilder("sh", "-c", script).start();
        containers.add(container);
        container.inputReader().readLine();
        node.mountShare(container.pid(), claim);
        return container;
    }

    void opensChip(Process container) throws IOException {
        Files.writeString(node.proc.resolve("locks"), """
                1: FLOCK  ADVISORY  WRITE 811 fe:00:3410 0 EOF
                2: POSIX  ADVISORY  READ %d fe:00:91822 4928 4928
                """.formatted(container.pid()));
    }

    /** Writes what an owner's shim does: first the time and then the loan's id, at the place of the borrower's slot. */
    void markRecalled(String owner, String borrower, Duration ago) throws IOException {
        try (RandomAccessFile file =
                new RandomAccessFile(slots().resolve("" + slotOf(owner)).toFile(), "rw")) {
            long mark = 4608 + 16L * slotOf(borrower);
            file.seek(mark + 8);
            file.writeLong(Long.reverseBytes(System.nanoTime() - ago.toNanos()));
            file.seek(mark);
            file.writeLong(Long.reverseBytes(entry(borrower).loan().id()));
        }
    }

    int slotOf(String claim) {
        return ((Grant.Share) entry(claim).items().get(0).grant()).slot();
    }

    Path slots() {
        return node.state.resolve("shares/chip-0");
    }

    Entry entry(String claim) {
        return node.ledger.find(claim).orElseThrow();
    }

    List<String> recalled() {
        return node.ledger.entries().stream()
                .filter(entry -> entry.recall().isPresent())
                .map(Entry::uid)
                .toList();
    }

    SpareOffer offerAfter(int seconds) {
        node.now = node.now.plusSeconds(seconds);
        return offerOf(0);
    }

    SpareOffer offerOf(int chip) {
        node.lender().sample();
        return node.lender().addOffersTo(node.report()).offerOf(chip).orElseThrow();
    }

    void startLoops() {
        node.lender()
                .start(
                        name -> {
                            ControlLoop loop = new ControlLoop(node.state + " " + name);
                            loops.add(loop);
                            return loop;
                        },
                        () -> {});
    }

    /** A loop that outlived the test would write into its folder while that is deleted. */
    @Override
    public void close() throws IOException {
        loops.forEach(ControlLoop::close);
        containers.forEach(Process::destroyForcibly);
        Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith(node.state.toString()))
                .forEach(Uninterruptibles::joinUninterruptibly);
        node.close();
    }
}
