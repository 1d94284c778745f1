package io.ascenddra.plugin.ledger;

import java.util.List;

/**
 * How the CDI edits of one request depend on the containers that use it.
 *
 * @param visibleChips the chips to which CANN is confined in its privileged containers; empty for no confinement
 * @param ownNetworkConfig whether a container mounts an {@code /etc/hccn.conf} of its own
 * @param ownVariables those of {@link #HCCL_PORT_RANGES} that a container sets itself, which CDI would overwrite
 */
public record RequestEdits(List<Integer> visibleChips, boolean ownNetworkConfig, List<String> ownVariables) {
    public static final String VISIBLE_DEVICES = "ASCEND_RT_VISIBLE_DEVICES";
    public static final String NETWORK_CONFIG = "/etc/hccn.conf";
    public static final List<String> HCCL_PORT_RANGES =
            List.of("HCCL_NPU_SOCKET_PORT_RANGE", "HCCL_HOST_SOCKET_PORT_RANGE");
    public static final RequestEdits NONE = new RequestEdits(List.of(), false, List.of());

    public RequestEdits {
        visibleChips = List.copyOf(visibleChips);
        ownVariables = List.copyOf(ownVariables);
    }
}
