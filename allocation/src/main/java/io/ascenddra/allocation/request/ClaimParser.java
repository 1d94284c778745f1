package io.ascenddra.allocation.request;

import static java.util.Objects.requireNonNullElse;

import io.ascenddra.api.device.Capacity;
import io.fabric8.kubernetes.api.model.resource.v1.CapacityRequirements;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceClaim;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceRequest;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceSelector;
import io.fabric8.kubernetes.api.model.resource.v1.ExactDeviceRequest;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaimSpec;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The one place that reads a claim's spec. A mutating webhook sees it unvalidated, so any field may be absent. */
final class ClaimParser {
    private ClaimParser() {}

    static Demand parse(String claim, @Nullable ResourceClaimSpec spec) {
        DeviceClaim devices = spec == null ? null : spec.getDevices();
        if (devices == null) {
            return Demand.NONE;
        }
        return new Demand(
                devices.getRequests().stream()
                        .map(request -> new NpuRequest(claim, alternatives(request)))
                        .toList(),
                devices.getConstraints().stream()
                        .map(constraint -> new DeviceConstraint(
                                claim,
                                constraint.getDistinctAttribute() != null,
                                requireNonNullElse(
                                        constraint.getDistinctAttribute(), text(constraint.getMatchAttribute())),
                                List.copyOf(constraint.getRequests())))
                        .toList());
    }

    /** The claims of one template repeat the same selectors, which interning keeps in memory once. */
    static List<String> expressions(List<DeviceSelector> selectors) {
        return selectors.stream()
                .flatMap(selector -> Stream.ofNullable(selector.getCel()))
                .map(cel -> text(cel.getExpression()))
                .toList();
    }

    private static List<Alternative> alternatives(DeviceRequest request) {
        ExactDeviceRequest exactly = request.getExactly();
        if (exactly != null) {
            return List.of(new Alternative(
                    text(request.getName()),
                    text(exactly.getDeviceClassName()),
                    expressions(exactly.getSelectors()),
                    count(exactly.getAllocationMode(), exactly.getCount()),
                    capacity(exactly.getCapacity()),
                    Boolean.TRUE.equals(exactly.getAdminAccess()),
                    List.copyOf(exactly.getTolerations()),
                    Alternative.ALL_TYPES));
        }
        return request.getFirstAvailable().stream()
                .map(alternative -> new Alternative(
                        text(request.getName() + "/" + alternative.getName()),
                        text(alternative.getDeviceClassName()),
                        expressions(alternative.getSelectors()),
                        count(alternative.getAllocationMode(), alternative.getCount()),
                        capacity(alternative.getCapacity()),
                        false,
                        List.copyOf(alternative.getTolerations()),
                        Alternative.ALL_TYPES))
                .toList();
    }

    private static OptionalInt count(@Nullable String mode, @Nullable Long count) {
        return "All".equals(mode)
                ? OptionalInt.empty()
                : OptionalInt.of((int) Math.max(1, Math.min(Integer.MAX_VALUE, requireNonNullElse(count, 1L))));
    }

    private static Map<String, Long> capacity(@Nullable CapacityRequirements capacity) {
        return capacity == null ? Map.of() : Capacity.amounts(capacity.getRequests());
    }

    private static String text(@Nullable String text) {
        return requireNonNullElse(text, "").intern();
    }
}
