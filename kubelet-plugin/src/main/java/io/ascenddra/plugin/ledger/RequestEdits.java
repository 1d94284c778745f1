package io.ascenddra.plugin.ledger;

import java.util.List;

/**
 * How the CDI edits of one request depend on the containers that use it.
 *
 * @param visibleChips the chips to which CANN is confined in its privileged containers; empty for no confinement
 * @param ownNetworkConfig whether a container mounts an {@code /etc/hccn.conf} of its own
 */
public record RequestEdits(List<Integer> visibleChips, boolean ownNetworkConfig) {
    public static final String VISIBLE_DEVICES = "ASCEND_RT_VISIBLE_DEVICES";
    public static final String NETWORK_CONFIG = "/etc/hccn.conf";
    public static final RequestEdits NONE = new RequestEdits(List.of(), false);

    public RequestEdits {
        visibleChips = List.copyOf(visibleChips);
    }
}
