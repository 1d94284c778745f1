package io.ascenddra.cli.maintenance;

import io.ascenddra.api.RefusedException;
import java.util.List;
import picocli.CommandLine.Option;

/** The {@code --chip} flag of a command that takes several. */
final class ChipList {
    @Option(
            names = "--chip",
            required = true,
            split = ",",
            paramLabel = "N",
            description = "The chips' numbers, as kubectl npu top shows them.")
    private List<Integer> chips;

    List<Integer> get() {
        if (chips.isEmpty()) {
            throw new RefusedException("--chip names no chip; write it as --chip 3 or --chip 0,1");
        }
        return chips.stream().distinct().sorted().toList();
    }
}
