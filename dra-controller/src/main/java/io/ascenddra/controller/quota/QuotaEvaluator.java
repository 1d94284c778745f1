package io.ascenddra.controller.quota;

import io.ascenddra.api.RefusedException;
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
    /** Less than the API server waits for the webhook. */
    private static final Duration TIMEOUT = Duration.ofSeconds(12);

    private final String namespace;
    private final ReservationStore store;
    private final Predicate<String> deleted;
    private final InstantSource clock;
    private final Queue<Request> queue = new ConcurrentLinkedQueue<>();

    private record Request(
            List<Charge> charges,
            boolean dryRun,
            Instant deadline,
            CompletableFuture<Optional<RuntimeException>> refusal) {}

    /** {@code deleted} matches the ids of objects that may have been created and deleted between two lists. */
    QuotaEvaluator(String namespace, ReservationStore store, Predicate<String> deleted, InstantSource clock) {
        this.namespace = namespace;
        this.store = store;
        this.deleted = deleted;
        this.clock = clock;
    }

    /** Returns once the charges are reserved. */
    void admit(List<Charge> charges, boolean dryRun, List<QuotaLimit> limits) {
        Request request = new Request(charges, dryRun, clock.instant().plus(TIMEOUT), new CompletableFuture<>());
        queue.add(request);
        synchronized (this) {
            while (!request.refusal().isDone()) {
                serve(limits);
            }
        }
        request.refusal().join().ifPresent(refusal -> {
            throw refusal;
        });
    }

    /** Drops the reservations that have ended. */
    synchronized NamespaceUsage settle(List<QuotaLimit> limits) {
        ReservationStore.Snapshot snapshot = store.read(namespace);
        NamespaceUsage usage = open(snapshot, limits);
        // A replica whose write came first has dropped them too.
        save(snapshot, usage);
        return usage;
    }

    private void serve(List<QuotaLimit> limits) {
        List<Request> batch =
                Stream.generate(queue::poll).takeWhile(Objects::nonNull).toList();
        try {
            if (!decide(batch, limits)) {
                queue.addAll(batch);
            }
        } catch (RuntimeException e) {
            RuntimeException failure = e instanceof KubernetesClientException call
                    ? RetryLaterException.after("check the NPU quota", call)
                    : e;
            batch.forEach(request -> request.refusal().complete(Optional.of(failure)));
        }
    }

    private boolean decide(List<Request> batch, List<QuotaLimit> limits) {
        ReservationStore.Snapshot snapshot = store.read(namespace);
        NamespaceUsage usage = open(snapshot, limits);
        List<Optional<RuntimeException>> refusals = new ArrayList<>();
        for (Request request : batch) {
            try {
                if (clock.instant().isAfter(request.deadline())) {
                    throw RetryLaterException.overloaded(
                            "the NPU quota of namespace " + namespace + " is too busy to be checked");
                }
                NamespaceUsage next = usage.with(request.charges(), limits, clock.instant());
                usage = request.dryRun() ? usage : next;
                refusals.add(Optional.empty());
            } catch (RefusedException | RetryLaterException e) {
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
