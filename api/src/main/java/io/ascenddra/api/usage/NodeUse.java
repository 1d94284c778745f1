package io.ascenddra.api.usage;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A plugin's latest measurements of its node. The plugin serves them as JSON at {@link #PATH}, and as metrics.
 *
 * @param coresOnOffer to the shares of each chip, so that {@code top} need not read the settings. An older plugin has none
 */
@JsonIgnoreProperties(ignoreUnknown = true)
public record NodeUse(List<ChipLoad> chips, List<DeviceUsage> tenants, Map<Integer, Integer> coresOnOffer) {
    public static final String PATH = "/v1/use";

    /** The service account whose tokens the plugins accept for it, and the Role that may request those. */
    public static final String READER = "ascend-dra-top";

    public NodeUse {
        coresOnOffer = requireNonNullElse(coresOnOffer, Map.of());
    }

    /** The bytes that the chip's borrowers may allocate. */
    public long lentBy(int chip) {
        return tenants.stream()
                .filter(device -> device.chip() == chip && device.borrows())
                .mapToLong(device -> device.purchase().memory().count())
                .sum();
    }

    /** Where to post such a token, to read from a plugin through the API server. */
    public static String proxyPath(String driverNamespace, @Nullable String pluginPod, String route) {
        return "/api/v1/namespaces/%s/pods/https:%s:9443/proxy%s".formatted(driverNamespace, pluginPod, route);
    }
}
