package io.ascenddra.controller.quota;

import static java.util.stream.Collectors.toSet;

import io.ascenddra.api.RefusedException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A namespace's quota usage: existing objects plus unexpired reservations. Nothing is in both. */
record NamespaceUsage(List<Charge> stored, List<Reservation> reserved) {
    static NamespaceUsage of(List<Charge> stored, List<Reservation> reservations, Instant now) {
        Set<String> settled = stored.stream().flatMap(Charge::settles).collect(toSet());
        return new NamespaceUsage(
                stored,
                reservations.stream()
                        .filter(reservation -> now.isBefore(reservation.until())
                                && !settled.contains(reservation.charge().id()))
                        .toList());
    }

    /**
     * Reserves all of the charges, or refuses them. A charge that adds nothing is admitted even if the limit is
     * exceeded.
     */
    NamespaceUsage with(List<Charge> charges, List<QuotaLimit> limits, Instant now) {
        Set<String> replaced = charges.stream().flatMap(Charge::settles).collect(toSet());
        NamespaceUsage next = new NamespaceUsage(
                stored,
                Stream.concat(
                                reserved.stream()
                                        .filter(old ->
                                                !replaced.contains(old.charge().id())),
                                charges.stream().map(charge -> new Reservation(charge, now.plus(Reservation.LIFE))))
                        .toList());
        Map<String, String> violations = new TreeMap<>();
        limits.stream()
                .filter(limit -> next.use(limit) > Math.max(limit.hard(), use(limit)))
                .forEach(limit -> violations.putIfAbsent(
                        limit.quota() + ": " + limit.name(), violation(limit, next.use(limit) - use(limit))));
        if (!violations.isEmpty()) {
            throw new RefusedException(
                    String.join("; ", violations.values())
                            + "; ask for less, free some, or have the quota raised"
                            + (QuotaLimit.keysForAnyRequest(limits).isEmpty()
                                    ? ""
                                    : ". A resource's quota also counts the claims and the other resources that can get its chips"));
        }
        return next;
    }

    long use(QuotaLimit limit) {
        return limit.use(Stream.concat(stored.stream(), reserved.stream().map(Reservation::charge)));
    }

    private String violation(QuotaLimit limit, long requested) {
        long pending = use(limit) - limit.use(stored.stream());
        return "exceeded quota %s: %s is limited to %s, with %s used%s and %s requested"
                .formatted(
                        limit.quota(),
                        limit.name(),
                        limit.format(limit.hard()),
                        limit.format(use(limit)),
                        pending == 0
                                ? ""
                                : " (" + limit.format(pending) + " of it admitted in the last "
                                        + Reservation.LIFE.toSeconds() + " s)",
                        limit.format(requested));
    }
}
