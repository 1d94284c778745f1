package io.ascenddra.allocation.priority;

import com.google.common.collect.Maps;
import io.ascenddra.allocation.match.RequestResolver;
import io.ascenddra.allocation.request.Alternative;
import io.ascenddra.allocation.request.Demand;
import io.ascenddra.allocation.request.NodeConstraints;
import io.ascenddra.allocation.request.NpuClaim;
import io.ascenddra.allocation.request.PodInfo;
import io.ascenddra.allocation.request.PodRef;
import io.ascenddra.allocation.request.PodTrait;
import io.ascenddra.allocation.selector.CostBudget;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;

/**
 * A pod that needs a place.
 *
 * @param demand its classes resolved
 * @param requests what it takes from a node besides devices, in thousandths of each unit
 */
public record Waiter(PodInfo pod, Demand demand, NodeConstraints nodes, Map<String, Long> requests) {
    public static Waiter of(PodInfo pod, Demand demand, NodeConstraints nodes, RequestResolver resolver) {
        return new Waiter(
                pod,
                demand,
                nodes,
                Map.copyOf(Maps.filterKeys(
                        pod.requests(), name -> resolver.classServing(name).isEmpty())));
    }

    /** The pod that would replace a bound one. Empty if it would use the same claim, and so the same devices. */
    public static Optional<Waiter> replacing(
            PodInfo pod, BiFunction<String, String, Optional<NpuClaim>> claims, RequestResolver resolver) {
        List<NpuClaim> owned = pod.claims().stream()
                .flatMap(name -> claims.apply(pod.ref().namespace(), name).stream())
                .filter(claim -> claim.owner() != null && claim.owner().pod().equals(pod.ref()))
                .toList();
        Demand demand = owned.stream().map(NpuClaim::demand).reduce(Demand.NONE, Demand::plus);
        return Optional.of(demand)
                .filter(found -> owned.size() == pod.claims().size())
                .map(found -> of(pod, resolver.resolve(found, CostBudget.untimed()), pod.nodes(), resolver))
                .filter(Waiter::isFullySimulated);
    }

    public PodRef ref() {
        return pod.ref();
    }

    /** How many cards its first choices ask for. */
    long cards() {
        return demand.requests().stream()
                .mapToLong(request -> request.alternatives().get(0).cards())
                .sum();
    }

    /** Whether it is sure to start where the simulation says that it fits. Nothing is evicted for any other pod. */
    public boolean isFullySimulated() {
        return !pod.is(PodTrait.HAS_OTHER_OBSTACLES)
                && demand.requests().stream()
                        .allMatch(request -> request.alternatives().stream().anyMatch(Alternative::takesNpus));
    }
}
