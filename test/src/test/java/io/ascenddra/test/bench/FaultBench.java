package io.ascenddra.test.bench;

import io.ascenddra.api.node.ChipLabels;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Disruptions;
import io.ascenddra.test.cluster.OnCluster;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Measures from the start of the command that injects a fault until the slice shows the chip as withheld. */
@OnCluster(values = Disruptions.VALUES)
class FaultBench {
    private static final int ROUNDS = 7;

    @Test
    void faultToWithheld(Cluster cluster) throws Exception {
        Samples label = new Samples();
        Samples event = new Samples();
        Samples polled = new Samples();
        try (SliceWatch slice = new SliceWatch(cluster, Cluster.NODE)) {
            for (int round = 0; round < ROUNDS; round++) {
                label.time(() -> {
                    cluster.kubectl("label", "node", Cluster.NODE, ChipLabels.key(0) + "=true");
                    slice.await("card-0", true);
                });
                event.time(() -> {
                    cluster.simulator("health", "--chip", "1", "--level", "2", "--one-off");
                    slice.await("card-1", true);
                });
                // Each repetition starts at a poll, so this spreads the faults over the one-second poll interval.
                Thread.sleep(round * 1000L / ROUNDS);
                polled.time(() -> {
                    cluster.simulator("health", "--chip", "2", "--level", "2", "--no-event");
                    slice.await("card-2", true);
                });
                cluster.kubectl("label", "node", Cluster.NODE, ChipLabels.key(0) + "-");
                cluster.simulator("health", "--chip", "2", "--level", "0");
                IntStream.range(0, 3).forEach(chip -> slice.await("card-" + chip, false));
            }
        }
        label.print("withheld by a label, without the plugin (baseline)");
        event.print("by a fault event");
        polled.print("by polling alone");
        Samples.judge("the slowest, ms", Math.max(event.worst(), polled.worst()), 2000);
    }
}
