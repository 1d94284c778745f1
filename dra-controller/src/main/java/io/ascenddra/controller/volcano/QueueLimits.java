package io.ascenddra.controller.volcano;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import io.ascenddra.api.Quantities;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * What is kept of a Queue of Volcano.
 *
 * @param parent empty for a Queue below the root
 * @param capability of legacy resources and of DeviceClasses
 */
record QueueLimits(String name, String parent, Map<String, Long> capability) {
    static final String DEVICE_CLASS = "deviceclass/";

    /** It stands for the whole cluster, so Volcano applies no limit of its own to it. */
    private static final String ROOT = "root";

    /** Empty for the root. */
    static Optional<QueueLimits> of(GenericKubernetesResource queue, Predicate<String> isLegacy) {
        Map<String, Object> amounts = requireNonNullElse(queue.get("spec", "capability"), Map.of());
        Map<String, Long> capability = amounts.entrySet().stream()
                .filter(amount ->
                        isLegacy.test(amount.getKey()) || amount.getKey().contains(DEVICE_CLASS))
                .collect(toMap(
                        Map.Entry::getKey,
                        amount -> Quantities.wholeNumber(
                                new Quantity(amount.getValue().toString()))));
        return Optional.of(queue.getMetadata().getName())
                .filter(name -> !name.equals(ROOT))
                .map(name -> new QueueLimits(name, requireNonNullElse(queue.get("spec", "parent"), ""), capability));
    }
}
