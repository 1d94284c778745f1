package io.ascenddra.plugin.lending;

import io.ascenddra.api.node.SpareOffer;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Lets changing use raise a node's offers only once a minute, because each change rewrites a ResourceSlice. */
final class OfferDamper {
    private static final Duration PAUSE = Duration.ofMinutes(1);

    private final Map<Integer, Candidate> published = new HashMap<>();
    private Instant changedByUse = Instant.MIN;

    /** {@code basis} is all that the offer depends on except use. An offer on a new basis is published at once. */
    record Candidate(SpareOffer offer, Object basis) {}

    synchronized List<SpareOffer> publish(List<Candidate> candidates, Instant now) {
        boolean mayGrow = !now.isBefore(changedByUse.plus(PAUSE));
        for (Candidate next : candidates) {
            Candidate last = published.get(next.offer.chip());
            if (last == null || !last.basis.equals(next.basis)) {
                published.put(next.offer.chip(), next);
                continue;
            }
            int change = next.offer.memory().compareTo(last.offer.memory());
            if (change < 0 || (change > 0 && mayGrow)) {
                published.put(next.offer.chip(), next);
                changedByUse = now;
            }
        }
        return candidates.stream()
                .map(next -> published.getOrDefault(next.offer.chip(), next).offer)
                .toList();
    }
}
