package io.ascenddra.controller.collision;

import io.ascenddra.allocation.device.NodeDevices;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Function;

/** Tracks the claims that have lost a collision, and says when one has lasted long enough to act on. */
final class CollisionTracker {
    /** A plugin's report lags behind its ledger, so a device can seem held for a moment after it was freed. */
    private static final Duration PATIENCE = Duration.ofSeconds(3);

    private final Function<NodeDevices, Map<String, String>> detector;
    private final Map<String, Map<String, Case>> byNode = new HashMap<>();

    private record Case(String why, Instant since, boolean handled) {}

    /** {@code detector} gives a node's claims by UID, each with its cause. */
    CollisionTracker(Function<NodeDevices, Map<String, String>> detector) {
        this.detector = detector;
    }

    void update(NodeDevices node, Instant now) {
        Map<String, Case> before = byNode.getOrDefault(node.name(), Map.of());
        Map<String, Case> cases = new HashMap<>();
        detector.apply(node).forEach((uid, why) -> cases.put(uid, before.getOrDefault(uid, new Case(why, now, false))));
        byNode.compute(node.name(), (name, old) -> cases.isEmpty() ? null : cases);
    }

    void keepOnly(Set<String> nodes) {
        byNode.keySet().retainAll(nodes);
    }

    /**
     * Calls the remedy with each claim's UID and cause, until it returns true for that claim. Returns whether any claim
     * is still unhandled.
     */
    boolean apply(BiPredicate<String, String> remedy, Instant now) {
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
