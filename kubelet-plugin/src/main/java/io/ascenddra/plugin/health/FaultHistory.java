package io.ascenddra.plugin.health;

import com.google.common.collect.ImmutableSortedSet;
import io.ascenddra.hdk.Links;
import java.util.List;
import java.util.Set;

/**
 * What is remembered of one chip across restarts. Codes are 8 hexadecimal digits, and times are seconds since the epoch.
 *
 * @param uuid of the chip, so that its replacement starts without a history
 * @param clearance the last value of the operator's annotation that was seen; empty if there was none
 * @param isolatedBy the codes that have recurred too often
 * @param activeCodes those of the last poll that can isolate a chip
 * @param links those that are expected to be up
 * @param doubleBitErrors in the HBM's lifetime; -1 until they have been read
 */
record FaultHistory(
        String uuid,
        String clearance,
        Set<String> isolatedBy,
        Set<String> activeCodes,
        List<Occurrence> occurrences,
        List<Link> links,
        long doubleBitErrors) {

    FaultHistory {
        if (!isolatedBy.stream().allMatch(code -> code.matches("[0-9A-F]{8}"))) {
            throw new IllegalArgumentException("isolatedBy has something other than a fault code");
        }
        isolatedBy = ImmutableSortedSet.copyOf(isolatedBy);
        activeCodes = ImmutableSortedSet.copyOf(activeCodes);
        occurrences = List.copyOf(occurrences);
        links = List.copyOf(links);
    }

    static FaultHistory empty(String uuid) {
        return new FaultHistory(uuid, "", Set.of(), Set.of(), List.of(), List.of(), -1);
    }

    record Occurrence(String code, Recurrences.Source source, long at) {}

    /**
     * A link that is expected to be up.
     *
     * @param down at the last poll
     * @param broken from the end of its grace period to the end of its recovery period
     * @param drops when it went down. They no longer expire once there are enough to keep it broken
     */
    record Link(Links.Kind kind, boolean down, boolean broken, List<Long> drops) {
        Link {
            drops = List.copyOf(drops);
        }
    }
}
