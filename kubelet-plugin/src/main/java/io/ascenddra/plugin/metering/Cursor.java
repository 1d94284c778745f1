package io.ascenddra.plugin.metering;

import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How far one claim has been counted, and the state that applies from then on. It belongs to the stored format.
 *
 * @param pluginPod the pod that counted it last
 * @param pluginRestarts how often that pod had restarted by then
 * @param end null while the claim is billed
 */
record Cursor(
        long countedUntil,
        String pluginPod,
        int pluginRestarts,
        Map<String, String> labels,
        Set<Integer> brokenChips,
        @Nullable End end) {
    Cursor {
        labels = Map.copyOf(labels);
        brokenChips = Set.copyOf(brokenChips);
    }

    /** The claim's release has begun, or else only its pods have ended. */
    record End(long at, int prepareCount, boolean released) {}

    Cursor resumedAt(long time) {
        return new Cursor(time, pluginPod, pluginRestarts, labels, brokenChips, null);
    }
}
