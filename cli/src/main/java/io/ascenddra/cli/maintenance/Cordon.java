package io.ascenddra.cli.maintenance;

import io.ascenddra.cli.cluster.Cluster;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "cordon", description = "Keeps new claims off chips. Their pods keep running.")
public final class Cordon implements Runnable {
    @Mixin
    private final TargetNode node;

    @Mixin
    private final ChipList chips = new ChipList();

    @Mixin
    private final CordonReason reason = new CordonReason();

    public Cordon(Cluster cluster) {
        node = new TargetNode(cluster);
    }

    @Override
    public void run() {
        reason.cordon(node, chips.get());
    }
}
