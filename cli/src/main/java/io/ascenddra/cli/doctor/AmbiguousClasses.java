package io.ascenddra.cli.doctor;

import io.ascenddra.allocation.match.DeviceMatcher;
import io.ascenddra.allocation.request.NpuClass;
import io.ascenddra.allocation.selector.CostBudget;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.device.DeviceType;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceClass;
import java.util.List;
import java.util.Set;

/** Finds the DeviceClasses that allow both spare devices and another type, by the same evaluation as admission. */
final class AmbiguousClasses {
    private static final Set<String> BUILT_IN = Set.of("ascend-npu", "ascend-vnpu", "ascend-share", "ascend-spare");

    private AmbiguousClasses() {}

    static List<String> among(List<DeviceClass> classes) {
        List<NpuClass> own = classes.stream()
                .map(NpuClass::of)
                .filter(found -> !BUILT_IN.contains(found.name()))
                .toList();
        // A matcher loads the CEL library, which a cluster with only the chart's classes need not wait for.
        if (own.isEmpty()) {
            return List.of();
        }
        DeviceMatcher matcher = new DeviceMatcher();
        return own.stream()
                .filter(found -> isAmbiguous(found.selectors(), matcher))
                .map(NpuClass::name)
                .toList();
    }

    private static boolean isAmbiguous(List<String> selectors, DeviceMatcher matcher) {
        CostBudget budget = CostBudget.untimed();
        try {
            return matcher.select(selectors, DeviceType.SPARE, budget).isPossible()
                    && !matcher.typesSelectedBy(selectors, budget).equals(Set.of(DeviceType.SPARE));
        } catch (RefusedException tooCostly) {
            // Admission refuses its claims whether lending is on or off.
            return false;
        }
    }
}
