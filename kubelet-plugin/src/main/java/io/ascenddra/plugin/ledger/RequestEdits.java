package io.ascenddra.plugin.ledger;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.google.common.collect.ImmutableSortedMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How the CDI edits of one request depend on the containers that use it.
 *
 * @param visibleChips the chips to which CANN is confined in its privileged containers; empty for no confinement
 * @param ownNetworkConfig whether a container mounts an {@code /etc/hccn.conf} of its own
 * @param ownVariables those of {@link #HCCL_PORT_RANGES} that a container sets itself, which CDI would overwrite
 * @param metadata null if a volume of a container is in the way of the device metadata file
 * @param chipVariables the variables that tell its containers their physical chips
 */
public record RequestEdits(
        List<Integer> visibleChips,
        boolean ownNetworkConfig,
        List<String> ownVariables,
        @Nullable Metadata metadata,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, String> chipVariables) {
    public static final String VISIBLE_DEVICES = "ASCEND_RT_VISIBLE_DEVICES";
    public static final String NETWORK_CONFIG = "/etc/hccn.conf";
    public static final List<String> HCCL_PORT_RANGES =
            List.of("HCCL_NPU_SOCKET_PORT_RANGE", "HCCL_HOST_SOCKET_PORT_RANGE");
    public static final RequestEdits NONE = new RequestEdits(List.of(), false, List.of(), null, Map.of());

    /** {@code podClaim} is the pod's own name for a claim that was made from a template. */
    public record Metadata(@Nullable String podClaim) {
        /** Without {@code /var}, which usually holds only a link to {@code /run}. */
        public static final String FOLDER = "/run/kubernetes.io/dra-device-attributes";
    }

    public RequestEdits {
        visibleChips = List.copyOf(visibleChips);
        ownVariables = List.copyOf(ownVariables);
        chipVariables = ImmutableSortedMap.copyOf(chipVariables);
    }
}
