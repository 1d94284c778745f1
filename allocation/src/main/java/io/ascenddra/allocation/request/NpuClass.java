package io.ascenddra.allocation.request;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.resource.v1.DeviceClass;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceClassSpec;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What is kept of a DeviceClass, of any driver.
 *
 * @param created in RFC 3339; of two classes with one extended resource name, the newer one serves it
 * @param configs those for this driver
 */
public record NpuClass(
        String name,
        String created,
        List<String> selectors,
        @Nullable String extendedResourceName,
        List<DeviceParameters.Config> configs) {
    public static NpuClass of(DeviceClass deviceClass) {
        DeviceClassSpec spec = requireNonNullElse(deviceClass.getSpec(), new DeviceClassSpec());
        return new NpuClass(
                requireNonNullElse(deviceClass.getMetadata().getName(), ""),
                requireNonNullElse(deviceClass.getMetadata().getCreationTimestamp(), ""),
                ClaimParser.expressions(spec.getSelectors()),
                spec.getExtendedResourceName(),
                spec.getConfig().stream()
                        .flatMap(config -> DeviceParameters.Config.of(true, List.of(), config.getOpaque()).stream())
                        .toList());
    }
}
