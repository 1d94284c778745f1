package io.ascenddra.cli.maintenance;

import io.ascenddra.api.RefusedException;
import io.ascenddra.api.node.ChipLabels;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The {@code --reason} flag, which becomes the value of the label that withholds a chip. */
final class CordonReason {
    @Option(names = "--reason", paramLabel = "WORD", description = "Why, as a label value such as rma-42.")
    private @Nullable String reason;

    /** Without the flag, a chip that is cordoned keeps its reason. */
    void cordon(TargetNode node, List<Integer> chips) {
        if (reason != null && (reason.equals("false") || !reason.matches("\\p{Alnum}([-\\w.]{0,61}\\p{Alnum})?"))) {
            throw new RefusedException(
                    "--reason is '%s'; write a label value other than false: up to 63 letters, digits, '-', '_' and '.', such as rma-42"
                            .formatted(reason));
        }
        Map<String, String> before = node.read().getMetadata().getLabels();
        node.requireChips(chips);
        Map<String, String> labels = new HashMap<>();
        for (int chip : chips) {
            if (reason != null || ChipLabels.whyWithheld(before, chip).isEmpty()) {
                labels.put(ChipLabels.key(chip), reason == null ? "cordoned" : reason);
            }
        }
        if (!labels.isEmpty()) {
            node.patch(Map.of("labels", labels)).orRefuse();
        }
        for (int chip : chips) {
            String already = labels.containsKey(ChipLabels.key(chip)) ? "" : "already ";
            node.say("node/%s chip %d %scordoned".formatted(node.name(), chip, already));
        }
    }
}
