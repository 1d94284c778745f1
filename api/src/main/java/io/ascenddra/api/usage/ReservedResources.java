package io.ascenddra.api.usage;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import io.ascenddra.api.Bytes;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * The resources that one device of a claim reserves, and the containers that use it.
 *
 * @param policy as in {@link BillingKey}
 * @param cores in percent of the chip
 * @param containers the containers of the claim's first pod that use the device
 */
@JsonIgnoreProperties(ignoreUnknown = true)
public record ReservedResources(
        String deviceClass, String model, String policy, int cores, Bytes memory, List<String> containers) {
    public ReservedResources {
        Stream.of(deviceClass, model, policy, memory).forEach(Objects::requireNonNull);
        containers = List.copyOf(containers);
    }
}
