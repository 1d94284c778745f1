package io.ascenddra.controller.quota;

import com.google.common.util.concurrent.Uninterruptibles;
import io.ascenddra.api.RefusedException;
import io.ascenddra.daemon.Deadline;
import io.ascenddra.daemon.RetryLaterException;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Charges requests to one namespace's quotas, together with any number of other replicas.
 *
 * <p>It reads the reservations, then lists the objects, then writes the reservations unless they have changed. That
 * order is what makes it exact: a reservation that had ended before the read is an object in the list, and one that was
 * made after the read fails the write. Requests that arrive meanwhile are decided together in the next batch.
 */
final class QuotaEvaluator {
    /** For a caller that has no {@link Deadline}. */
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(12);

    private final String namespace;
    private final ReservationStore store;
    private final Predicate<String> deleted;
    private final InstantSource clock;
    private final Queue<Request> queue = new ConcurrentLinkedQueue<>();
    private final Lock lock = new ReentrantLock(true);

    private record Request(
            List<Charge> charges, boolean dryRun, CompletableFuture<Optional<RuntimeException>> refusal) {}

    /** {@code deleted} matches the ids of objects that may have been created and deleted between two lists. */
    QuotaEvaluator(String namespace, ReservationStore store, Predicate<String> deleted, InstantSource clock) {
        this.namespace = namespace;
        this.store = store;
        this.deleted = deleted;
        this.clock = clock;
    }

    /** Returns once the charges are reserved. A request that is undecided at the caller's deadline is withdrawn. */
    void admit(List<Charge> charges, boolean dryRun, List<QuotaLimit> limits) {
        Request request = new Request(charges, dryRun, new CompletableFuture<>());
        queue.add(request);
        while (!request.refusal().isDone()) {
            if (isLate() || !Uninterruptibles.tryLockUninterruptibly(lock, Deadline.shorten(LONGEST_WAIT))) {
                request.refusal()
                        .complete(Optional.of(RetryLaterException.overloaded(
                                "the NPU quota of namespace " + namespace + " could not be checked in time")));
                break;
            }
            try {
                if (!request.refusal().isDone()) {
                    serve(limits);
                }
            } finally {
                lock.unlock();
            }
        }
        request.refusal().join().ifPresent(refusal -> {
            throw refusal;
        });
    }

    /** Drops the reservations that have ended. */
    NamespaceUsage settle(List<QuotaLimit> limits) {
        lock.lock();
        try {
            ReservationStore.Snapshot snapshot = store.read(namespace);
            NamespaceUsage usage = open(snapshot, limits);
            // A replica whose write came first has dropped them too.
            save(snapshot, usage);
            return usage;
        } finally {
            lock.unlock();
        }
    }

    private void serve(List<QuotaLimit> limits) {
        List<Request> batch = Stream.generate(queue::poll)
                .takeWhile(Objects::nonNull)
                .filter(request -> !request.refusal().isDone())
                .toList();
        try {
            if (!decide(batch, limits)) {
                queue.addAll(batch);
            }
        } catch (RuntimeException e) {
            if (isLate()) {
                // Only this thread's time has run out. The other requests came later, and one of them takes over.
                queue.addAll(batch);
                return;
            }
            RuntimeException failure = e instanceof KubernetesClientException call
                    ? RetryLaterException.after("check the NPU quota", call)
                    : e;
            batch.forEach(request -> request.refusal().complete(Optional.of(failure)));
        }
    }

    private static boolean isLate() {
        return Deadline.shorten(LONGEST_WAIT).toMillis() <= 0;
    }

    private boolean decide(List<Request> batch, List<QuotaLimit> limits) {
        ReservationStore.Snapshot snapshot = store.read(namespace);
        NamespaceUsage usage = open(snapshot, limits);
        List<Optional<RuntimeException>> refusals = new ArrayList<>();
        for (Request request : batch) {
            try {
                NamespaceUsage next = usage.with(request.charges(), limits, clock.instant());
                usage = request.dryRun() || request.refusal().isDone() ? usage : next;
                refusals.add(Optional.empty());
            } catch (RefusedException e) {
                refusals.add(Optional.of(e));
            }
        }
        if (batch.stream().anyMatch(request -> !request.dryRun()) && !save(snapshot, usage)) {
            return false;
        }
        for (int i = 0; i < batch.size(); i++) {
            batch.get(i).refusal().complete(refusals.get(i));
        }
        return true;
    }

    private NamespaceUsage open(ReservationStore.Snapshot snapshot, List<QuotaLimit> limits) {
        // Both are read before the list, which must be at least as new as they are.
        Instant now = clock.instant();
        List<Reservation> live = snapshot.reservations().stream()
                .filter(reservation -> !deleted.test(reservation.charge().id()))
                .toList();
        return NamespaceUsage.of(store.stored(namespace, limits), live, now);
    }

    private boolean save(ReservationStore.Snapshot snapshot, NamespaceUsage usage) {
        return usage.reserved().equals(snapshot.reservations())
                || store.write(namespace, new ReservationStore.Snapshot(snapshot.version(), usage.reserved()));
    }
}
