package io.ascenddra.controller.webhook;

import io.ascenddra.allocation.match.RequestResolver;
import io.ascenddra.allocation.request.Alternative;
import io.ascenddra.allocation.request.Demand;
import io.ascenddra.allocation.request.DeviceParameters;
import io.ascenddra.allocation.request.NpuClass;
import io.ascenddra.allocation.request.NpuRequest;
import io.ascenddra.allocation.selector.CostBudget;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.claim.ClassRules;
import io.ascenddra.api.claim.Policy;
import io.ascenddra.api.claim.ShareSize;
import io.ascenddra.api.device.Capacity;
import io.ascenddra.api.device.DeviceType;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaimSpec;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Checks new claims against the rules of their classes. The plugin checks them again at prepare. */
record ClassRulesValidator(RequestResolver resolver) {
    /** Refuses a class whose rules cannot be met, or would have no effect. */
    void checkClass(NpuClass deviceClass) {
        if (!hasRules(deviceClass)) {
            return;
        }
        DeviceParameters parameters = DeviceParameters.of(deviceClass.configs());
        ClassRules rules = parameters.rules().orElseThrow();
        Set<DeviceType> types = rules.concernShares() ? resolver.typesOf(deviceClass, new CostBudget()) : Set.of();
        if (types.contains(DeviceType.SPARE)) {
            rules.checkAllowsSpare();
        } else if (rules.concernShares() && !types.equals(Set.of(DeviceType.SHARE))) {
            throw new RefusedException(
                    "cores, memory, processes and policies are rules for shares; select only type == \"share\" or only \"spare\", "
                            + "or limit the size of cards and vNPUs with a selector on their capacity");
        }
        Optional.ofNullable(parameters.chosenPolicy("")).ifPresent(rules::checkAllowed);
    }

    /** {@code resolved} is the claim's demand. */
    void checkClaim(ResourceClaimSpec claim, Demand resolved) {
        Demand demand = resolved.mapRequests(request -> request.filter(alternative -> !alternative.adminAccess()));
        Map<String, DeviceParameters> byClass = new HashMap<>();
        for (Alternative alternative : demand.alternatives()) {
            NpuClass deviceClass = resolver.classes().get(alternative.deviceClass());
            try {
                if (deviceClass != null && hasRules(deviceClass)) {
                    check(
                            alternative,
                            byClass.computeIfAbsent(deviceClass.name(), name -> parametersOf(claim, deviceClass)),
                            demand);
                }
            } catch (RefusedException e) {
                throw e.in("request %s of class %s".formatted(alternative.name(), alternative.deviceClass()));
            }
        }
    }

    private static void check(Alternative alternative, DeviceParameters parameters, Demand demand) {
        ClassRules rules = parameters.rules().orElseThrow();
        requireAlone(alternative, demand);
        checkCount(rules, demand, alternative.deviceClass());
        Policy chosen = parameters.chosenPolicy(alternative.name());
        // In the fixed layout a request has no size; the device that it gets does.
        if (!alternative.capacity().isEmpty() && rules.concernShares()) {
            rules.policyFor(chosen, sizeOf(alternative, parameters));
        } else if (chosen != null) {
            rules.checkAllowed(chosen);
        }
    }

    /** Kubernetes 1.34 copies a class's parameters into the allocation without saying which request they are for. */
    private static void requireAlone(Alternative ruled, Demand demand) {
        demand.alternatives().stream()
                .filter(other -> !other.request().equals(ruled.request())
                        && !other.deviceClass().equals(ruled.deviceClass())
                        && other.takesNpus())
                .findFirst()
                .ifPresent(other -> {
                    throw new RefusedException(
                            "the class's rules would apply to request %s too; move that into another claim"
                                    .formatted(other.name()));
                });
    }

    private static void checkCount(ClassRules rules, Demand demand, String deviceClass) {
        long fewest = 0;
        long most = 0;
        for (NpuRequest request : demand.requests()) {
            List<Alternative> ofClass = request.filter(
                            alternative -> alternative.deviceClass().equals(deviceClass))
                    .alternatives();
            if (rules.limitDevices()
                    && ofClass.stream()
                            .anyMatch(alternative -> alternative.count().isEmpty())) {
                throw new RefusedException(
                        "the class limits the number of devices; give a count instead of allocationMode All");
            }
            fewest += ofClass.stream()
                    .mapToInt(alternative -> alternative.count().orElse(1))
                    .min()
                    .orElse(0);
            most += ofClass.stream()
                    .mapToInt(alternative -> alternative.count().orElse(1))
                    .max()
                    .orElse(0);
        }
        rules.checkDevices(fewest);
        rules.checkDevices(most);
    }

    /** A template's claims get their class's least processes later, from {@link ClassProcessesMutator}. */
    static ShareSize sizeOf(Alternative alternative, DeviceParameters parameters) {
        Map<String, Long> capacity = new HashMap<>(alternative.capacity());
        parameters
                .rules()
                .flatMap(ClassRules::leastProcesses)
                .ifPresent(least -> capacity.putIfAbsent(Capacity.PROCESSES, least.longValue()));
        return ShareSize.of(capacity);
    }

    static boolean hasRules(NpuClass deviceClass) {
        return deviceClass.configs().stream().anyMatch(config -> ClassRules.is(config.parameters()));
    }

    static DeviceParameters parametersOf(ResourceClaimSpec claim, NpuClass deviceClass) {
        return DeviceParameters.of(Stream.concat(
                        deviceClass.configs().stream(),
                        claim.getDevices().getConfig().stream()
                                .flatMap(config ->
                                        DeviceParameters.Config.of(false, config.getRequests(), config.getOpaque())
                                                .stream()))
                .toList());
    }
}
