package io.ascenddra.allocation.request;

import static java.util.Objects.requireNonNullElse;

import io.ascenddra.api.device.Capacity;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaimSpec;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The requests and constraints of one claim, or of all the claims that a pod needs on one node. */
public record Demand(List<NpuRequest> requests, List<DeviceConstraint> constraints) {
    public static final Demand NONE = new Demand(List.of(), List.of());

    /** The most selectors and capacity requests of one claim, together. */
    public static final int MAX_CONDITIONS = 1024;

    /** The most characters in them. A selector that is repeated counts once. */
    public static final int MAX_TEXT = 64 << 10;

    public static Demand of(ResourceClaim claim) {
        return ClaimParser.parse(requireNonNullElse(claim.getMetadata().getName(), ""), claim.getSpec());
    }

    /** For the spec of a template, or of a claim that has no name yet. */
    public static Demand of(@Nullable ResourceClaimSpec spec) {
        return ClaimParser.parse("", spec);
    }

    public static Demand of(String claim, Alternative only) {
        return new Demand(List.of(new NpuRequest(claim, List.of(only))), List.of());
    }

    public List<Alternative> alternatives() {
        return requests.stream()
                .flatMap(request -> request.alternatives().stream())
                .toList();
    }

    /** Whether it may get spare capacity. Its classes must be resolved. */
    public boolean mayBorrow() {
        return alternatives().stream().anyMatch(Alternative::borrows);
    }

    public Demand withoutSpare() {
        return mapRequests(request -> request.filter(alternative -> !alternative.borrows()));
    }

    /** How many cards it takes, whichever alternatives are chosen. */
    public long fewestCards() {
        return requests.stream()
                .mapToLong(request -> request.alternatives().stream()
                        .mapToInt(Alternative::cards)
                        .min()
                        .orElse(0))
                .sum();
    }

    public Demand plus(Demand other) {
        return new Demand(
                Stream.concat(requests.stream(), other.requests.stream()).toList(),
                Stream.concat(constraints.stream(), other.constraints.stream()).toList());
    }

    /** A request that is left with no alternative is dropped. */
    public Demand mapRequests(UnaryOperator<NpuRequest> change) {
        return new Demand(
                requests.stream()
                        .map(change)
                        .filter(request -> !request.alternatives().isEmpty())
                        .toList(),
                constraints);
    }

    public Demand mapAlternatives(UnaryOperator<Alternative> change) {
        return mapRequests(request ->
                request.with(request.alternatives().stream().map(change).toList()));
    }

    /** With its claims numbered instead of named, so that it is equal for the pods of one template. */
    public Demand anonymous() {
        List<String> claims =
                requests.stream().map(NpuRequest::claim).distinct().toList();
        return new Demand(
                requests.stream()
                        .map(request -> new NpuRequest(
                                Integer.toString(claims.indexOf(request.claim())), request.alternatives()))
                        .toList(),
                constraints.stream()
                        .map(rule -> new DeviceConstraint(
                                Integer.toString(claims.indexOf(rule.claim())),
                                rule.distinct(),
                                rule.attribute(),
                                rule.requests()))
                        .toList());
    }

    public boolean exceedsLimits() {
        List<String> conditions = alternatives().stream()
                .flatMap(alternative ->
                        Stream.concat(alternative.selectors().stream(), alternative.capacity().keySet().stream()))
                .toList();
        return conditions.size() > MAX_CONDITIONS
                || conditions.stream().distinct().mapToLong(String::length).sum() > MAX_TEXT;
    }

    /**
     * Limits the size, for the cache. Without its conditions a request matches more devices, so its quota charge is no
     * lower.
     */
    public Demand withinLimits() {
        if (!exceedsLimits()) {
            return this;
        }
        return mapAlternatives(alternative -> {
            Map<String, Long> size = new HashMap<>(alternative.capacity());
            size.keySet().retainAll(Set.of(Capacity.CORES, Capacity.MEMORY, Capacity.SEATS));
            return alternative
                    .withSelectors(List.of(), alternative.types())
                    .withSize(alternative.count(), Map.copyOf(size));
        });
    }
}
