package io.ascenddra.allocation.device;

import com.google.common.base.Strings;
import io.ascenddra.api.Driver;
import io.ascenddra.api.Serialization;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.input.StrictReader;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceTaint;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceToleration;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A DeviceTaintRule that can keep claims from this driver's devices. Kubernetes applies it only to the devices that it
 * names, but an administrator who names a card means its chip.
 *
 * @param pool null for every pool
 * @param device null for every device
 */
public record TaintRule(
        String name, @Nullable String pool, @Nullable DeviceName device, DeviceTaint taint) {
    private static final KubernetesSerialization JSON = Serialization.create();

    /** Every version of the API has these fields. The other selectors of 1.34 are not followed. */
    public static Optional<TaintRule> of(GenericKubernetesResource rule) {
        JsonNode spec = StrictReader.tree(rule.getAdditionalProperties()).path("spec");
        JsonNode selector = spec.path("deviceSelector");
        Optional<DeviceName> device = DeviceName.parse(selector.path("device").asString(""));
        boolean applies = selector.isObject()
                && Set.of("driver", "pool", "device").containsAll(selector.propertyNames())
                && selector.path("driver").asString(Driver.NAME).equals(Driver.NAME)
                && selector.has("device") == device.isPresent()
                && Set.of("NoSchedule", "NoExecute")
                        .contains(spec.at("/taint/effect").asString(""));
        return applies
                ? Optional.of(new TaintRule(
                        rule.getMetadata().getName(),
                        selector.has("pool") ? selector.get("pool").asString() : null,
                        device.orElse(null),
                        JSON.convertValue(spec.get("taint"), DeviceTaint.class)))
                : Optional.empty();
    }

    /** Whether Kubernetes applies it to the device. */
    boolean names(DeviceName other, NodeLayout layout) {
        return (device == null || device.equals(other)) && (pool == null || layout.lists(pool, other));
    }

    /** Whether it covers the device only through the chip's card, so that the slice has to carry the taint. */
    boolean extendsTo(DeviceName other, NodeLayout layout) {
        return !names(other, layout) && names(new DeviceName.Card(other.chip()), layout);
    }

    boolean isToleratedBy(DeviceToleration toleration) {
        return (Strings.isNullOrEmpty(toleration.getEffect())
                        || toleration.getEffect().equals(taint.getEffect()))
                && (Strings.isNullOrEmpty(toleration.getKey())
                        || toleration.getKey().equals(taint.getKey()))
                && ("Exists".equals(toleration.getOperator())
                        || Strings.nullToEmpty(toleration.getValue()).equals(Strings.nullToEmpty(taint.getValue())));
    }
}
