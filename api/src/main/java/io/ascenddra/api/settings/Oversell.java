package io.ascenddra.api.settings;

import io.ascenddra.api.RefusedException;
import io.ascenddra.api.input.Checks;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Makes the shared chips of some nodes offer more cores than they have.
 *
 * @param nodes empty for every node
 * @param cores the ratio of those on offer to the chip's own
 */
public record Oversell(List<String> nodes, double cores) {
    public Oversell {
        Checks.between("cores", cores, 1, 4);
    }

    static void refuseOverlaps(List<Oversell> entries) {
        Set<String> named = new HashSet<>();
        for (int i = 0; i < entries.size(); i++) {
            List<String> nodes = entries.get(i).nodes;
            if (i > 0 && (nodes.isEmpty() || named.isEmpty() || !Collections.disjoint(named, nodes))) {
                throw new RefusedException(
                                "covers a node that an earlier entry covers; name each node in one entry only")
                        .in("oversell[" + i + "]");
            }
            named.addAll(nodes);
        }
    }

    boolean covers(String node) {
        return nodes.isEmpty() || nodes.contains(node);
    }
}
