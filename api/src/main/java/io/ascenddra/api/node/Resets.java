package io.ascenddra.api.node;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import java.util.List;
import java.util.Optional;

/**
 * What a node's plugin reports about resets.
 *
 * @param token what the next {@link ResetRequest} must carry
 * @param groups the chips that go down together. A chip belongs to the first group that lists it
 * @param recent the last resets, oldest first
 */
@JsonIgnoreProperties(ignoreUnknown = true)
public record Resets(String token, List<List<Integer>> groups, List<Reset> recent) {
    public Optional<List<Integer>> groupOf(int chip) {
        return groups.stream().filter(group -> group.contains(chip)).findFirst();
    }

    public Optional<Reset> underWay() {
        return recent.stream().filter(reset -> !reset.phase().isFinal()).findFirst();
    }
}
