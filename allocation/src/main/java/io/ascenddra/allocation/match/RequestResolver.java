package io.ascenddra.allocation.match;

import static java.util.Comparator.comparing;

import com.google.common.primitives.Ints;
import io.ascenddra.allocation.request.Alternative;
import io.ascenddra.allocation.request.Demand;
import io.ascenddra.allocation.request.NpuClaim;
import io.ascenddra.allocation.request.NpuClass;
import io.ascenddra.allocation.request.PendingPod;
import io.ascenddra.allocation.request.PodDemand;
import io.ascenddra.allocation.selector.CostBudget;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.device.Capacity;
import io.ascenddra.api.device.DeviceType;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.NodeSelector;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Joins requests with their DeviceClasses, which decide whose devices they are for.
 *
 * @param classes by name
 */
public record RequestResolver(DeviceMatcher matcher, Map<String, NpuClass> classes) {
    private static final String IMPLICIT_RESOURCE_PREFIX = "deviceclass.resource.kubernetes.io/";

    public Demand resolve(Demand demand, CostBudget budget) {
        return demand.mapAlternatives(alternative -> resolve(alternative, budget));
    }

    /** {@code claims} are all of the pod's. */
    public PodDemand resolve(PendingPod pod, List<NpuClaim> claims, CostBudget budget) {
        Demand demand = claims.stream()
                .filter(claim -> !claim.isAllocated())
                .map(NpuClaim::demand)
                .reduce(Demand.NONE, Demand::plus);
        List<NodeSelector> ofAllocated = claims.stream()
                .flatMap(claim -> Optional.ofNullable(claim.allocation()).map(NpuClaim.Allocation::nodes).stream())
                .toList();
        return new PodDemand(
                pod,
                resolve(demand.plus(extendedResources(pod)), budget),
                pod.nodes().and(ofAllocated));
    }

    /** The claim that the scheduler will make of the pod's extended resources, its classes not yet resolved. */
    public Demand extendedResources(PendingPod pod) {
        return pod.extendedResources().entrySet().stream()
                .flatMap(resource -> extendedResource(resource.getKey(), resource.getValue()).stream())
                .map(alternative -> Demand.of(NpuClaim.EXTENDED_RESOURCES, alternative))
                .reduce(Demand.NONE, Demand::plus);
    }

    /** The container's extended resources that this driver's devices serve, by name, their classes resolved. */
    public Map<String, Alternative> npuResources(Container container) {
        Map<String, Alternative> found = new TreeMap<>();
        if (container.getResources() != null) {
            Capacity.amounts(container.getResources().getLimits())
                    .forEach((name, count) -> extendedResource(name, count)
                            .map(alternative -> resolve(alternative, new CostBudget()))
                            .filter(Alternative::takesNpus)
                            .ifPresent(alternative -> found.put(name, alternative)));
        }
        return found;
    }

    private Optional<Alternative> extendedResource(String name, long count) {
        return classServing(name)
                .filter(deviceClass -> count > 0)
                .map(deviceClass -> new Alternative(
                        deviceClass,
                        deviceClass,
                        List.of(),
                        OptionalInt.of(Ints.saturatedCast(count)),
                        Map.of(),
                        false,
                        List.of(),
                        Alternative.ALL_TYPES));
    }

    /** None for a class of another driver. */
    public Set<DeviceType> typesOf(NpuClass deviceClass, CostBudget budget) {
        return matcher.typesSelectedBy(deviceClass.selectors(), budget);
    }

    /** True also for a class whose selectors are too costly to tell. */
    public boolean mayServeNpus(NpuClass deviceClass) {
        try {
            return !typesOf(deviceClass, new CostBudget()).isEmpty();
        } catch (RefusedException e) {
            return true;
        }
    }

    /** The selectors of a request for another driver's class are never evaluated. */
    public Alternative resolve(Alternative alternative, CostBudget budget) {
        NpuClass deviceClass = classes.get(alternative.deviceClass());
        if (deviceClass == null || typesOf(deviceClass, budget).isEmpty()) {
            return alternative.withSelectors(List.of(), Set.of());
        }
        List<String> selectors = Stream.concat(deviceClass.selectors().stream(), alternative.selectors().stream())
                .toList();
        Set<DeviceType> types = matcher.typesSelectedBy(selectors, budget);
        // A request that matches none of its class's devices still counts as this driver's, so that it can be
        // explained.
        return alternative.withSelectors(selectors, types.isEmpty() ? typesOf(deviceClass, budget) : types);
    }

    /** The name of the class that serves an extended resource. */
    public Optional<String> classServing(String resource) {
        return classes.values().stream()
                .filter(found -> resource.equals(found.extendedResourceName())
                        || resource.equals(IMPLICIT_RESOURCE_PREFIX + found.name()))
                .min(comparing(NpuClass::created).reversed().thenComparing(NpuClass::name))
                .map(NpuClass::name);
    }
}
