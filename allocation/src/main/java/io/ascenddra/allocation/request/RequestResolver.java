package io.ascenddra.allocation.request;

import io.ascenddra.allocation.selector.SelectorEvaluator;
import io.ascenddra.api.Quantities;
import io.ascenddra.api.device.DeviceType;
import io.fabric8.kubernetes.api.model.resource.v1.Device;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceCapacity;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceClass;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceSelector;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a request can select, by its own selectors and those of its DeviceClass. */
public record RequestResolver(SelectorEvaluator selectors, Function<String, @Nullable DeviceClass> byName) {
    /** None if its class does not exist, or is another driver's. */
    public Set<DeviceType> types(Alternative ask) {
        return byName.apply(ask.deviceClass()) == null ? Set.of() : selectors.typesAcceptedBy(expressions(ask));
    }

    /** A request that a card satisfies too needs no chip opened. */
    public boolean isShare(Alternative ask) {
        Set<DeviceType> types = types(ask);
        return types.contains(DeviceType.SHARE) && !types.contains(DeviceType.CARD);
    }

    public List<String> expressions(Alternative ask) {
        Stream<DeviceSelector> ofClass = Stream.ofNullable(byName.apply(ask.deviceClass()))
                .flatMap(type -> type.getSpec().getSelectors().stream());
        return SelectorEvaluator.expressions(
                Stream.concat(ofClass, ask.selectors().stream()).toList());
    }

    /** Whether the device passes the selectors and is large enough. */
    public boolean mayTake(Alternative ask, Device device) {
        return isLargeEnough(ask.amounts(), device) && selectors.mayAccept(expressions(ask), device);
    }

    public static boolean isLargeEnough(Map<String, Long> amounts, Device device) {
        return amounts.entrySet().stream().allMatch(wanted -> {
            DeviceCapacity capacity = device.getCapacity().get(wanted.getKey());
            return capacity != null && wanted.getValue() <= Quantities.wholeNumber(capacity.getValue());
        });
    }
}
