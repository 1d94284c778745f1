package io.ascenddra.controller.quota;

import io.ascenddra.api.RefusedException;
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
 * Decides on one namespace's requests, together with any number of other replicas.
 *
 * <p>It reads the reservations, then lists the objects, then writes the reservations unless they have changed. That
 * order is what makes it exact: a reservation that had ended before the read is an object in the list, and one that was
 * made after the read fails the write. Requests that arrive meanwhile are decided together in the next turn.
 */
final class QuotaEvaluator {
    /** Less than the API server waits for the webhook. */
    private static final Duration PATIENCE = Duration.ofSeconds(12);

    private final String namespace;
    private final ReservationStore books;
    private final Predicate<String> deleted;
    private final InstantSource clock;
    private final Queue<Request> queue = new ConcurrentLinkedQueue<>();

    private record Request(
            List<Charge> charges,
            boolean dryRun,
            Instant deadline,
            CompletableFuture<Optional<RuntimeException>> refusal) {}

    /** {@code deleted} knows the ids of objects that may have come and gone between two lists. */
    QuotaEvaluator(String namespace, ReservationStore books, Predicate<String> deleted, InstantSource clock) {
        this.namespace = namespace;
        this.books = books;
        this.deleted = deleted;
        this.clock = clock;
    }

    /** Returns once the charges are reserved. */
    void admit(List<Charge> charges, boolean dryRun, List<QuotaLimit> limits) {
        Request request = new Request(charges, dryRun, clock.instant().plus(PATIENCE), new CompletableFuture<>());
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
        ReservationStore.Page page = books.read(namespace);
        NamespaceUsage account = open(page, limits);
        // A replica whose write came first has dropped them too.
        save(page, account);
        return account;
    }

    private void serve(List<QuotaLimit> limits) {
        List<Request> batch =
                Stream.generate(queue::poll).takeWhile(Objects::nonNull).toList();
        try {
            if (!decide(batch, limits)) {
                queue.addAll(batch);
            }
        } catch (RuntimeException e) {
            batch.forEach(request -> request.refusal().complete(Optional.of(e)));
        }
    }

    private boolean decide(List<Request> batch, List<QuotaLimit> limits) {
        ReservationStore.Page page = books.read(namespace);
        NamespaceUsage account = open(page, limits);
        List<Optional<RuntimeException>> refusals = new ArrayList<>();
        for (Request request : batch) {
            try {
                if (clock.instant().isAfter(request.deadline())) {
                    throw new RefusedException(
                            "the NPU quota of namespace " + namespace + " is too busy to be checked; try again");
                }
                NamespaceUsage next = account.with(request.charges(), limits, clock.instant());
                account = request.dryRun() ? account : next;
                refusals.add(Optional.empty());
            } catch (RefusedException e) {
                refusals.add(Optional.of(e));
            }
        }
        if (batch.stream().anyMatch(request -> !request.dryRun()) && !save(page, account)) {
            return false;
        }
        for (int i = 0; i < batch.size(); i++) {
            batch.get(i).refusal().complete(refusals.get(i));
        }
        return true;
    }

    private NamespaceUsage open(ReservationStore.Page page, List<QuotaLimit> limits) {
        // Both before the list, which must be no older than either.
        Instant now = clock.instant();
        List<Reservation> live = page.reservations().stream()
                .filter(reservation -> !deleted.test(reservation.charge().id()))
                .toList();
        return NamespaceUsage.of(books.stored(namespace, limits), live, now);
    }

    private boolean save(ReservationStore.Page page, NamespaceUsage account) {
        return account.reserved().equals(page.reservations())
                || books.write(namespace, new ReservationStore.Page(page.version(), account.reserved()));
    }
}
