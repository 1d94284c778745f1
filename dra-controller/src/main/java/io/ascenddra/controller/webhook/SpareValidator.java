package io.ascenddra.controller.webhook;

import static java.util.function.Predicate.not;

import com.google.common.collect.Maps;
import io.ascenddra.allocation.match.RequestResolver;
import io.ascenddra.allocation.request.Alternative;
import io.ascenddra.allocation.request.Demand;
import io.ascenddra.allocation.request.DeviceParameters;
import io.ascenddra.allocation.selector.CostBudget;
import io.ascenddra.api.Driver;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.device.Capacity;
import io.ascenddra.api.device.DeviceType;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaimSpec;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Refuses what spare capacity cannot honour, through any class. The chart's policy {@code ascend-dra-spare} repeats this
 * for the built-in class, to work while the controller is down.
 */
record SpareValidator(RequestResolver resolver, boolean lending, boolean dynamic) {
    private static final String AS_RESOURCE = "deviceclass.resource.kubernetes.io/ascend-spare";
    private static final String MIXED =
            "a pod with spare capacity can be ended at any time, so it can have no other kind of NPU; give each kind to a pod of its own";
    private static final Set<String> CAPACITIES =
            Set.of(Capacity.MEMORY, Capacity.PROCESSES, Capacity.TENANTS, Capacity.CORES);

    /** {@code resolved} is the claim's demand. */
    void checkClaim(ResourceClaimSpec claim, Demand resolved) {
        CostBudget budget = new CostBudget();
        for (Alternative wanted : resolved.alternatives()) {
            try {
                if (wanted.borrows()) {
                    checkRequest(claim, wanted);
                } else if (wanted.takesNpus()) {
                    refuseAmbiguous(wanted, budget);
                }
            } catch (RefusedException e) {
                throw e.in("request " + wanted.name());
            }
        }
        refuseMixed(resolved);
    }

    /** Its extended resources, and its claims together. One that does not exist yet is left to the plugin. */
    static void checkPod(PodSpec pod, PodClaims claims, RequestResolver resolver) {
        boolean hasOthers = pod.getResourceClaims().stream().anyMatch(claim -> claims.isTranslated(claim.getName()));
        for (Container container : PodClaims.containersOf(pod)) {
            refuseResources(container, resolver);
            hasOthers |= !resolver.npuResources(container).isEmpty();
        }
        if (hasOthers || pod.getResourceClaims().size() > 1) {
            Demand all = claims.all();
            if (hasOthers && all.mayBorrow()) {
                throw new RefusedException(MIXED);
            }
            refuseMixed(all);
        }
    }

    /** The built-in class is known by its name, since it does not exist while lending is off. */
    static void refuseResources(Container container, RequestResolver resolver) {
        Stream.concat(
                        Stream.of(AS_RESOURCE)
                                .filter(name -> container.getResources() != null
                                        && Capacity.amounts(container
                                                                .getResources()
                                                                .getLimits())
                                                        .getOrDefault(name, 0L)
                                                > 0),
                        Maps.filterValues(resolver.npuResources(container), Alternative::borrows).keySet().stream())
                .findFirst()
                .ifPresent(name -> {
                    throw new RefusedException(
                            "%s asks for spare capacity, which is lent by memory, and an extended resource cannot give that; use a ResourceClaimTemplate with capacity.requests.memory"
                                    .formatted(name));
                });
    }

    private void checkRequest(ResourceClaimSpec claim, Alternative wanted) {
        if (!lending) {
            throw new RefusedException(
                    "lending is off, so there is no spare capacity; request class ascend-share, or have settings.spare.enabled set");
        }
        if (!dynamic) {
            throw new RefusedException(
                    "this cluster has the fixed layout, which lends nothing; request class ascend-share, or have the feature gates DRAConsumableCapacity and DRAPartitionableDevices turned on");
        }
        if (wanted.adminAccess() || wanted.count().isEmpty()) {
            throw DeviceParameters.refusalForSpare(wanted.adminAccess() ? "adminAccess" : "allocationMode All");
        }
        wanted.capacity().keySet().stream()
                .filter(not(CAPACITIES::contains))
                .sorted()
                .findFirst()
                .ifPresent(name -> {
                    throw new RefusedException(
                            "spare capacity has no %s; request only memory and processes".formatted(name));
                });
        if (wanted.capacity().getOrDefault(Capacity.MEMORY, 0L) <= 0) {
            throw new RefusedException("spare capacity is lent by memory; add capacity.requests.memory, as in 8Gi");
        }
        // A class that was deleted a moment ago has nothing to check.
        Optional.ofNullable(resolver.classes().get(wanted.deviceClass()))
                .map(deviceClass -> ClassRulesValidator.parametersOf(claim, deviceClass))
                .ifPresent(parameters ->
                        parameters.checkSpare(wanted.name(), ClassRulesValidator.sizeOf(wanted, parameters)));
    }

    /** Such a pod would learn only at its eviction that it was a borrower. */
    void refuseAmbiguous(Alternative wanted, CostBudget budget) {
        if (lending
                && dynamic
                && resolver.matcher()
                        .select(wanted.selectors(), DeviceType.SPARE, budget)
                        .isPossible()) {
            throw new RefusedException(
                    "it could get spare capacity in place of another kind of NPU, since class %s selects both; select by type in the class or in the request, as in device.attributes[\"%s\"].type == \"share\""
                            .formatted(wanted.deviceClass(), Driver.NAME));
        }
    }

    /** The alternatives of a pod's only request may differ, since it gets just one of them. */
    private static void refuseMixed(Demand resolved) {
        Demand npus = resolved.mapRequests(
                request -> request.filter(wanted -> !wanted.types().isEmpty()));
        if (npus.mayBorrow()
                && npus.requests().size() > 1
                && !npus.withoutSpare().requests().isEmpty()) {
            throw new RefusedException(MIXED);
        }
    }
}
