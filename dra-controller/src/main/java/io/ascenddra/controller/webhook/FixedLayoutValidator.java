package io.ascenddra.controller.webhook;

import io.ascenddra.allocation.request.Alternative;
import io.ascenddra.allocation.request.Demand;
import io.ascenddra.api.Driver;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.device.Capacity;
import io.ascenddra.api.device.DeviceType;
import java.util.Collections;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * In the fixed layout, refuses a request for a share or a vNPU that does not select a size. The API server may have
 * dropped its {@code capacity.requests} before admission, and it would get any size. The chart's policy
 * {@code ascend-dra-fixed-sizes} repeats this for the built-in classes, to work while the controller is down.
 */
final class FixedLayoutValidator {
    private static final Pattern SELECTS_SIZE = Pattern.compile("capacity|template");

    private FixedLayoutValidator() {}

    static void check(Demand resolved) {
        for (Alternative wanted : resolved.alternatives()) {
            if (wanted.takesNpus()
                    && !wanted.types().contains(DeviceType.CARD)
                    && Collections.disjoint(wanted.capacity().keySet(), Set.of(Capacity.CORES, Capacity.MEMORY))
                    && wanted.selectors().stream().noneMatch(SELECTS_SIZE.asPredicate())) {
                throw new RefusedException(
                        "request %s: this cluster has the fixed layout, where capacity.requests is dropped; choose the size with a selector, as in device.capacity[\"%s\"].memory.compareTo(quantity(\"8Gi\")) >= 0"
                                .formatted(wanted.name(), Driver.NAME));
            }
        }
    }
}
