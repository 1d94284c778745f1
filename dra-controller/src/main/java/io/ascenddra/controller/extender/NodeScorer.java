package io.ascenddra.controller.extender;

import static java.util.stream.Collectors.groupingBy;

import io.ascenddra.allocation.capacity.ChipAllocation;
import io.ascenddra.allocation.capacity.NodeAllocations;
import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.request.RequestResolver;
import io.ascenddra.api.claim.Claims;
import io.ascenddra.api.claim.Packing;
import io.ascenddra.api.input.StrictReader;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Puts the nodes that a scheduler offers for a pod in order.
 *
 * <p>A scheduler asks about the next pod before any claim shows where the last one went, and Volcano asks about a whole
 * gang before it binds one pod. So each pod is taken to have gone to the node that came first, until its claims say.
 */
public final class NodeScorer {
    private static final Duration LONGEST_GUESS = Duration.ofSeconds(5);
    private static final int MOST_GUESSES = 1000;

    private final RequestResolver classes;
    private final Function<String, Optional<NodeDevices>> sites;
    private final BiFunction<String, String, Optional<ResourceClaim>> claims;
    private final Deque<Guess> guesses = new ArrayDeque<>();

    private record Guess(List<ResourceClaim> claims, NodeScore landing, Instant until) {}

    /** {@code claims} finds one by its namespace and name. */
    public NodeScorer(
            RequestResolver classes,
            Function<String, Optional<NodeDevices>> sites,
            BiFunction<String, String, Optional<ResourceClaim>> claims) {
        this.classes = classes;
        this.sites = sites;
        this.claims = claims;
    }

    /** False in the moment between the scheduler's hearing of a new claim and this process's. */
    boolean knowsClaimsOf(Pod pod) {
        return claimsOf(pod).size() == namesOfClaims(pod).count();
    }

    /** The best first. Empty if packing has no say: the pod wants no NPU, or has preferences of its own. */
    synchronized List<String> rank(Pod pod, List<String> nodes, Instant now) {
        List<ResourceClaim> own = claimsOf(pod);
        Packing packing = Packing.of(pod.getMetadata().getAnnotations());
        Forecast forecast = new Forecast(own, classes);
        if (forecast.wantsNothing() || (hasPreferences(pod.getSpec()) && !packing.spreadsNodes())) {
            return List.of();
        }
        guesses.removeIf(
                guess -> now.isAfter(guess.until()) || keys(guess.claims()).equals(keys(own)) || isSettled(guess));
        Map<String, List<NodeScore>> guessed =
                guesses.stream().map(Guess::landing).collect(groupingBy(NodeScore::node));
        List<NodeScore> landings = nodes.stream()
                .flatMap(node -> sites.apply(node).stream())
                .map(site -> forecast.on(site, held(site, guessed.getOrDefault(site.name(), List.of()))))
                .sorted(NodeScore.bestFirst(packing))
                .toList();
        if (!landings.isEmpty() && guesses.size() < MOST_GUESSES) {
            guesses.add(new Guess(own, landings.get(0), now.plus(LONGEST_GUESS)));
        }
        return landings.stream().map(NodeScore::node).toList();
    }

    private static List<String> keys(List<ResourceClaim> claims) {
        return claims.stream().map(Claims::key).toList();
    }

    private static NodeAllocations held(NodeDevices site, List<NodeScore> guessed) {
        NodeAllocations held = site.held();
        for (NodeScore landing : guessed) {
            for (ChipAllocation booking : landing.added()) {
                held = held.with(booking);
            }
        }
        return held;
    }

    private boolean isSettled(Guess guess) {
        return guess.claims().stream()
                .flatMap(claim ->
                        claims
                                .apply(
                                        claim.getMetadata().getNamespace(),
                                        claim.getMetadata().getName())
                                .stream())
                .allMatch(Claims::isAllocated);
    }

    private List<ResourceClaim> claimsOf(Pod pod) {
        return namesOfClaims(pod)
                .flatMap(name -> claims.apply(pod.getMetadata().getNamespace(), name).stream())
                .toList();
    }

    private static Stream<String> namesOfClaims(Pod pod) {
        return pod.getSpec().getResourceClaims().stream().flatMap(claim -> Claims.nameOf(pod, claim).stream());
    }

    /** Scores are weighted to beat the scheduler's habit of spreading, and so would beat these too. */
    private static boolean hasPreferences(PodSpec pod) {
        return StrictReader.tree(pod.getAffinity() == null ? Map.of() : pod.getAffinity())
                                .findValue("preferredDuringSchedulingIgnoredDuringExecution")
                        != null
                || pod.getTopologySpreadConstraints().stream()
                        .anyMatch(rule -> "ScheduleAnyway".equals(rule.getWhenUnsatisfiable()));
    }
}
