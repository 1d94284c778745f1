package io.ascenddra.cli.maintenance;

import io.ascenddra.api.node.Chip;
import io.ascenddra.api.node.ChipLabels;
import io.ascenddra.api.node.FaultClearance;
import io.ascenddra.cli.cluster.Cluster;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "uncordon", description = "Returns chips to service, and clears their fault history.")
public final class Uncordon implements Runnable {
    @Mixin
    private final TargetNode node;

    @Mixin
    private final ChipList chips = new ChipList();

    public Uncordon(Cluster cluster) {
        node = new TargetNode(cluster);
    }

    @Override
    public void run() {
        Map<String, String> before = node.read().getMetadata().getLabels();
        // The label of a chip that has been taken out of the server can still be removed.
        node.requireChips(chips.get().stream()
                .filter(chip -> !before.containsKey(ChipLabels.key(chip)))
                .toList());
        Map<String, @Nullable String> labels = new HashMap<>();
        Map<String, String> annotations = new HashMap<>();
        for (int chip : chips.get()) {
            labels.put(ChipLabels.key(chip), null);
            annotations.putAll(FaultClearance.request(chip, Instant.now()));
        }
        node.patch(Map.of("labels", labels, "annotations", annotations)).orRefuse();
        for (int chip : chips.get()) {
            String already = ChipLabels.whyWithheld(before, chip).isPresent() ? "" : "already ";
            node.say("node/%s chip %d %suncordoned, fault history cleared".formatted(node.name(), chip, already));
        }
        for (Chip chip : node.report().chips()) {
            if (chips.get().contains(chip.index()) && chip.fault() != null) {
                node.warn("chip %d stays withheld if its fault is still active: %s"
                        .formatted(chip.index(), chip.fault()));
            }
        }
    }
}
