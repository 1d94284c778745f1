package io.ascenddra.controller.collision;

import io.ascenddra.allocation.device.NodeDevices;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;

/** Keeps track of the claims that are stranded, and says when each has been so for long enough to act. */
public final class CollisionTracker {
    /** A plugin's report lags behind its ledger, so a device can seem held for a moment after it was freed. */
    private static final Duration PATIENCE = Duration.ofSeconds(3);

    private final Map<String, Map<String, Case>> byNode = new HashMap<>();

    private record Case(String why, Instant since, boolean handled) {}

    public void update(NodeDevices site, Instant now) {
        Map<String, Case> before = byNode.getOrDefault(site.name(), Map.of());
        Map<String, Case> cases = new HashMap<>();
        CollisionDetector.on(site)
                .forEach((uid, why) -> cases.put(uid, before.getOrDefault(uid, new Case(why, now, false))));
        byNode.compute(site.name(), (node, old) -> cases.isEmpty() ? null : cases);
    }

    public void keepOnly(Set<String> nodes) {
        byNode.keySet().retainAll(nodes);
    }

    /**
     * Gives the remedy each claim's UID and trouble until it returns true for it. Returns whether any is left to
     * come back to.
     */
    public boolean apply(BiPredicate<String, String> remedy, Instant now) {
        byNode.values()
                .forEach(cases -> cases.replaceAll((uid, found) ->
                        !found.handled() && !now.isBefore(found.since().plus(PATIENCE)) && remedy.test(uid, found.why())
                                ? new Case(found.why(), found.since(), true)
                                : found));
        return byNode.values().stream()
                .flatMap(cases -> cases.values().stream())
                .anyMatch(found -> !found.handled());
    }
}
