package io.ascenddra.controller.translation;

import io.ascenddra.api.legacy.want.Fleet;
import io.ascenddra.api.node.Chip;
import io.ascenddra.controller.cluster.AbilityProbe;
import io.ascenddra.controller.cluster.Inventory;
import java.util.List;
import java.util.stream.Stream;

/** The cluster's chips and layout, as admission needs them on every replica. */
public record FleetView(Inventory inventory, AbilityProbe probe) {
    public Fleet fleet() {
        return Fleet.of(isDynamic(), inventory.chipsOfEachKindOfNode());
    }

    public Stream<Chip> chips() {
        return inventory.chipsOfEachKindOfNode().flatMap(List::stream);
    }

    private boolean isDynamic() {
        return probe.current()
                .orElseThrow(() -> new IllegalStateException("the cluster's layout is not known yet"))
                .dynamic();
    }
}
