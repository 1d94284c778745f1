package io.ascenddra.translation.pod;

import io.ascenddra.api.RefusedException;
import io.ascenddra.translation.request.ClusterHardware;
import io.ascenddra.translation.request.NodeTopology;
import java.util.Collection;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;

/** Checks privileged containers, which can open every chip of their node regardless of their allocation. */
public final class Privilege {
    private Privilege() {}

    /**
     * Refuses a vNPU or a share. Returns a warning if a node of these models may have more cards than the container
     * requests.
     */
    public static Optional<String> check(
            boolean partOfChip, int cards, Collection<String> models, ClusterHardware hardware) {
        if (partOfChip) {
            throw new RefusedException(
                    "securityContext.privileged gives the container every chip, and bypasses the limits of its vNPU or share; "
                            + "remove privileged, or ask for cards");
        }
        return models.stream()
                .flatMap(model -> Stream.ofNullable(hardware.topologies().get(model)))
                .map(NodeTopology::chips)
                .filter(chips -> chips > cards)
                .max(Comparator.naturalOrder())
                .map(chips ->
                        "it is privileged and claims %d of up to %d cards, so it can also open other pods' cards; remove privileged, which cards do not need"
                                .formatted(cards, chips));
    }
}
