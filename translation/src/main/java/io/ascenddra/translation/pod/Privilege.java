package io.ascenddra.translation.pod;

import io.ascenddra.api.RefusedException;
import io.ascenddra.translation.request.ClusterHardware;
import io.ascenddra.translation.request.NodeTopology;
import java.util.Collection;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;

/** A privileged container opens every chip of its node, whatever it was given. */
public final class Privilege {
    private Privilege() {}

    /** Refuses a slice, and returns a warning for fewer cards than a node of those models may have. */
    public static Optional<String> check(boolean slice, int cards, Collection<String> models, ClusterHardware fleet) {
        if (slice) {
            throw new RefusedException(
                    "securityContext.privileged would show it every chip whole, and not its vNPU or share; "
                            + "remove privileged, or ask for cards");
        }
        return models.stream()
                .flatMap(model -> Stream.ofNullable(fleet.servers().get(model)))
                .map(NodeTopology::chips)
                .filter(chips -> chips > cards)
                .max(Comparator.naturalOrder())
                .map(chips ->
                        "it is privileged and claims %d of up to %d cards, so it can open other pods' too; remove privileged, which cards do not need"
                                .formatted(cards, chips));
    }
}
