package io.ascenddra.plugin.ledger;

import static java.util.Comparator.comparingInt;
import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.google.common.base.Joiner;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableSortedMap;
import io.ascenddra.api.catalog.Catalog;
import io.ascenddra.api.node.Chip;
import io.ascenddra.api.node.VendorChipNames;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * How the CDI edits of one request depend on the containers that use it.
 *
 * @param visibleChips the chips to which CANN is confined in its privileged containers; empty for no confinement
 * @param ownNetworkConfig whether a container mounts an {@code /etc/hccn.conf} of its own
 * @param ownVariables those of {@link #HCCL_PORT_RANGES} that a container sets itself, which CDI would overwrite
 * @param metadata null if a volume of a container is in the way of the device metadata file
 * @param chipVariables the variables that tell its containers their physical chips, before {@link #chipVariablesOn}
 */
public record RequestEdits(
        List<Integer> visibleChips,
        boolean ownNetworkConfig,
        List<String> ownVariables,
        @Nullable Metadata metadata,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, String> chipVariables) {
    public static final String VISIBLE_DEVICES = "ASCEND_RT_VISIBLE_DEVICES";
    public static final String CHIP_IDS = "ASCEND_DRA_CHIPS";
    /** The stored value of a variable that names the chips of {@link #CHIP_IDS} by their device nodes. */
    public static final String BY_NODE = "byNode";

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

    /** Fills in what depends on the numbers of the device nodes, which a reboot can change on a 950. */
    public Map<String, String> chipVariablesOn(List<Chip> chips, Catalog catalog) {
        List<Integer> ids = Splitter.on(',')
                .omitEmptyStrings()
                .splitToStream(chipVariables.getOrDefault(CHIP_IDS, ""))
                .map(Integer::valueOf)
                .toList();
        String names = VendorChipNames.byNode(
                chips.stream().filter(chip -> ids.contains(chip.index())).toList(), catalog);
        Map<String, String> variables = new TreeMap<>(chipVariables);
        variables.replaceAll((name, value) -> value.equals(BY_NODE) ? names : value);
        variables.replace(CHIP_IDS, Joiner.on(',').join(inCannOrder(ids, chips)));
        return variables;
    }

    /** Sorts physical ids as an unprivileged container numbers its chips. */
    public static List<Integer> inCannOrder(List<Integer> ids, List<Chip> chips) {
        Map<Integer, Integer> nodes = chips.stream().collect(toMap(Chip::index, Chip::nodeNumber));
        return ids.stream()
                .sorted(comparingInt(id -> nodes.getOrDefault(id, id)))
                .toList();
    }
}
