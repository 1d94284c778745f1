package io.ascenddra.controller.quota;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.ascenddra.api.Bytes;
import io.ascenddra.daemon.Deadline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class QuotaEvaluatorTest {
    private static final List<QuotaLimit> LIMITS =
            List.of(new QuotaLimit("team", QuotaAmounts.CORES, 150, new QuotaScopes(List.of())));

    private final MemoryStore store = new MemoryStore();
    private final Set<String> deleted = new HashSet<>();
    private Instant now = Instant.EPOCH;
    private final QuotaEvaluator evaluator = replica();

    /** {@code afterList} runs once, between one replica's list and its write. */
    private static final class MemoryStore implements ReservationStore {
        final List<Charge> objects = new CopyOnWriteArrayList<>();
        Runnable afterList = () -> {};
        private int version;
        private String text = ReservationFormat.write(List.of());

        @Override
        public synchronized Snapshot read(String namespace) {
            return new Snapshot("" + version, ReservationFormat.read(text));
        }

        @Override
        public synchronized boolean write(String namespace, Snapshot snapshot) {
            if (!snapshot.version().equals("" + version)) {
                return false;
            }
            text = ReservationFormat.write(snapshot.reservations());
            version++;
            return true;
        }

        @Override
        public List<Charge> stored(String namespace, List<QuotaLimit> limits) {
            List<Charge> listed = List.copyOf(objects);
            Runnable once = afterList;
            afterList = Thread::yield;
            once.run();
            return listed;
        }
    }

    private QuotaEvaluator replica() {
        return new QuotaEvaluator("ml", store, deleted::contains, () -> now);
    }

    private static Charge cores(String name, long cores) {
        return new Charge(name, name, List.of(), QuotaAmounts.of(0, cores, Bytes.ZERO), Map.of());
    }

    private static boolean admits(QuotaEvaluator replica, Charge charge) {
        Throwable refusal = catchThrowable(() -> replica.admit(List.of(charge), false, LIMITS));
        assertThat(refusal == null || refusal.getMessage().startsWith("exceeded quota"))
                .as("%s", refusal)
                .isTrue();
        return refusal == null;
    }

    private long use() {
        return evaluator.settle(LIMITS).use(LIMITS.get(0));
    }

    @Test
    void ofTwoHundredConcurrentRequestsOnTwoReplicasExactlyTheLimitIsAdmitted() throws Exception {
        List<QuotaEvaluator> replicas = List.of(evaluator, replica());
        ExecutorService threads = Executors.newFixedThreadPool(32);
        try {
            for (Future<Boolean> request : threads.invokeAll(IntStream.range(0, 200)
                    .mapToObj(i -> (Callable<Boolean>) () ->
                            admits(replicas.get(i % 2), cores("c" + i, 1)) && store.objects.add(cores("c" + i, 1)))
                    .toList())) {
                request.get();
            }
        } finally {
            threads.shutdown();
        }

        assertThat(store.objects).hasSize(150);
        assertThat(use()).isEqualTo(150);
    }

    @Test
    void whatAnotherReplicaAdmitsAndStoresDuringABatchIsCounted() {
        store.afterList = () -> {
            QuotaEvaluator other = replica();
            admits(other, cores("theirs", 100));
            store.objects.add(cores("theirs", 100));
            other.settle(LIMITS);
        };

        assertThat(admits(evaluator, cores("mine", 100))).isFalse();
    }

    @Test
    void aRequestThatWaitsBehindAStuckCallIsWithdrawnAtItsDeadline() {
        List<Throwable> refusals = new ArrayList<>();
        store.afterList = () -> refusals.add(CompletableFuture.supplyAsync(() ->
                        catchThrowable(() -> Deadline.within(Duration.ofMillis(20), () -> {
                            evaluator.admit(List.of(cores("late", 50)), false, LIMITS);
                            return true;
                        })))
                .join());

        assertThat(admits(evaluator, cores("stuck", 100))).isTrue();

        assertThat(refusals).singleElement().asString().contains("could not be checked in time; try again");
        assertThat(admits(evaluator, cores("next", 50)))
                .as("the late request has reserved nothing")
                .isTrue();
    }

    @Test
    void aRefusalGivesTheLimitTheUseAndTheRequest() {
        store.objects.add(cores("stored", 100));
        admits(evaluator, cores("pending", 40));

        assertThatThrownBy(() -> replica().admit(List.of(cores("more", 11)), false, LIMITS))
                .hasMessageStartingWith("exceeded quota team: npu.ascend-dra.io/cores is limited to 150, with 140 used"
                        + " (40 of it admitted in the last 45 s) and 11 requested;");
    }

    @Test
    void theReservationOfAnObjectThatIsNeverStoredExpires() {
        admits(evaluator, cores("lost", 150));

        now = now.plusSeconds(35);
        assertThat(admits(evaluator, cores("early", 1))).isFalse();
        now = now.plusSeconds(10);
        assertThat(admits(evaluator, cores("late", 150))).isTrue();
    }

    @Test
    void theReservationOfAnObjectDeletedBetweenTwoListsEndsAtOnce() {
        admits(evaluator, cores("brief", 150));
        deleted.add("brief");

        assertThat(use()).isZero();
    }

    @Test
    void aPodAndTheClaimThatIsMadeForItCountOnceButASecondSuchClaimCountsAgain() {
        QuotaAmounts hundred = QuotaAmounts.of(0, 100, Bytes.ZERO);
        Charge claim = new Charge("uid-1", "claim/1", List.of("pod-uid/npu", "pod/npu"), hundred, Map.of());
        admits(evaluator, cores("pod/npu", 100));

        assertThat(admits(evaluator, claim)).isTrue();
        assertThat(use()).isEqualTo(100);
        store.objects.add(claim);
        assertThat(use()).isEqualTo(100);
        assertThat(admits(
                        evaluator,
                        new Charge("uid-2", "claim/2", List.of("pod-uid/npu", "pod/npu"), hundred, Map.of())))
                .isFalse();
    }

    @Test
    void aPodsClaimThatKubernetesTriesTwiceCountsOnce() {
        QuotaAmounts all = QuotaAmounts.of(0, 150, Bytes.ZERO);
        Charge second = new Charge("uid-2", "claim/2", List.of("pod-uid/npu", "pod/npu"), all, Map.of());
        admits(evaluator, cores("pod/npu", 150));
        admits(evaluator, new Charge("uid-1", "claim/1", List.of("pod-uid/npu", "pod/npu"), all, Map.of()).asRenewal());

        assertThat(admits(replica(), second.asRenewal())).isTrue();
        store.objects.add(second);
        assertThat(use()).isEqualTo(150);
    }

    @Test
    void aRequestThatIsSentAgainCountsOnce() {
        Charge first = cores("claim", 150);
        admits(evaluator, first);

        assertThat(admits(replica(), new Charge("another-uid", first.slot(), List.of(), first.amounts(), Map.of())))
                .isTrue();
        assertThat(use()).isEqualTo(150);
    }

    @Test
    void aDryRunIsCheckedButReservesNothing() {
        evaluator.admit(List.of(cores("fits", 150)), true, LIMITS);

        assertThatThrownBy(() -> evaluator.admit(List.of(cores("large", 151)), true, LIMITS))
                .hasMessageContaining("with 0 used");
    }

    @Test
    void reservationsOfVersionOneAreStillRead() throws IOException {
        String sample = Files.readString(Path.of("src/test/resources/reservations-v1.json"));

        assertThat(ReservationFormat.read(sample))
                .containsExactly(new Reservation(
                        new Charge(
                                "u1",
                                "claim/a",
                                List.of("p1/npu", "ml/p/npu"),
                                QuotaAmounts.of(0, 30, Bytes.GIB),
                                Map.of("PriorityClass", "high")),
                        Instant.parse("2026-12-25T09:00:45Z")));
        assertThatThrownBy(() -> ReservationFormat.read("{\"version\": 2}")).hasMessageContaining("not of version 1");
    }
}
