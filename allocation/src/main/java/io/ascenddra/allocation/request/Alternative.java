package io.ascenddra.allocation.request;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import io.ascenddra.api.Quantities;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.resource.v1.CapacityRequirements;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceRequest;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceSelector;
import io.fabric8.kubernetes.api.model.resource.v1.ExactDeviceRequest;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * One way to satisfy a request: its {@code exactly}, or one of its {@code firstAvailable}.
 *
 * @param name as in an allocation result: {@code main} or {@code main/alternative}
 * @param count empty for all devices that match
 */
public record Alternative(
        String name,
        String deviceClass,
        List<DeviceSelector> selectors,
        OptionalInt count,
        Map<String, Quantity> capacities,
        boolean adminAccess) {

    /** In order of preference. */
    public static List<Alternative> alternatives(DeviceRequest request) {
        ExactDeviceRequest exactly = request.getExactly();
        if (exactly != null) {
            return List.of(new Alternative(
                    request.getName(),
                    exactly.getDeviceClassName(),
                    exactly.getSelectors(),
                    count(exactly.getAllocationMode(), exactly.getCount()),
                    capacities(exactly.getCapacity()),
                    Boolean.TRUE.equals(exactly.getAdminAccess())));
        }
        return request.getFirstAvailable().stream()
                .map(alternative -> new Alternative(
                        request.getName() + "/" + alternative.getName(),
                        alternative.getDeviceClassName(),
                        alternative.getSelectors(),
                        count(alternative.getAllocationMode(), alternative.getCount()),
                        capacities(alternative.getCapacity()),
                        false))
                .toList();
    }

    public static List<Alternative> all(ResourceClaim claim) {
        return claim.getSpec().getDevices().getRequests().stream()
                .flatMap(request -> alternatives(request).stream())
                .toList();
    }

    /** Its capacities, in a form that is safe to compare and hash: a Quantity multiplies its exponent out to do either. */
    public Map<String, Long> amounts() {
        return capacities.entrySet().stream()
                .collect(toMap(Map.Entry::getKey, entry -> Quantities.wholeNumber(entry.getValue())));
    }

    private static OptionalInt count(@Nullable String mode, @Nullable Long count) {
        return "All".equals(mode)
                ? OptionalInt.empty()
                : OptionalInt.of((int) Math.min(Integer.MAX_VALUE, requireNonNullElse(count, 1L)));
    }

    private static Map<String, Quantity> capacities(@Nullable CapacityRequirements capacity) {
        return capacity == null ? Map.of() : capacity.getRequests();
    }
}
