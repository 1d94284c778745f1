package io.ascenddra.api.usage;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import java.util.List;

/** A plugin's latest measurements of its node. The plugin serves them as JSON at {@link #PATH}, and as metrics. */
@JsonIgnoreProperties(ignoreUnknown = true)
public record NodeUse(List<ChipLoad> chips, List<DeviceUsage> tenants) {
    public static final String PATH = "/v1/use";
    public static final NodeUse NONE = new NodeUse(List.of(), List.of());
}
