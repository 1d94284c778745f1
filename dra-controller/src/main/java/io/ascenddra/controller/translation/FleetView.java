package io.ascenddra.controller.translation;

import io.ascenddra.api.node.Chip;
import io.ascenddra.controller.cache.ClusterCache;
import io.ascenddra.controller.cache.FeatureDetector;
import io.ascenddra.translation.request.ClusterHardware;
import java.util.List;
import java.util.stream.Stream;

/** The cluster's chips and layout, as admission needs them on every replica. */
public record FleetView(ClusterCache inventory, FeatureDetector probe) {
    public ClusterHardware fleet() {
        return ClusterHardware.of(isDynamic(), inventory.chipsOfEachKindOfNode());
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
