package io.ascenddra.plugin.reset;

import io.ascenddra.hdk.Hdk;
import io.ascenddra.hdk.HdkException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Remembers which chips a reset takes down together, because a chip that needs a reset may no longer say. */
final class ChipGroups {
    private static final Logger LOG = LoggerFactory.getLogger(ChipGroups.class);
    private static final Duration RETRY = Duration.ofMinutes(1);

    private final Hdk hdk;
    private final List<List<Integer>> known = new ArrayList<>();
    private volatile List<List<Integer>> groups = List.of();
    private Instant nextTry = Instant.MIN;

    ChipGroups(Hdk hdk) {
        this.hdk = hdk;
    }

    /** A chip whose group is not known counts as taking down the whole node. */
    void refresh(Instant now) {
        if (now.isBefore(nextTry)) {
            return;
        }
        nextTry = now.plus(RETRY);
        for (int chip : hdk.chips()) {
            try {
                if (!isKnown(chip)) {
                    known.add(hdk.resetGroup(chip));
                }
            } catch (HdkException e) {
                LOG.debug("cannot find which chips a reset of chip {} takes down: {}", chip, e.getMessage());
            }
        }
        groups = hdk.chips().stream().allMatch(this::isKnown)
                ? List.copyOf(known)
                : Stream.concat(known.stream(), Stream.of(hdk.chips())).toList();
    }

    /** Empty before the first {@link #refresh}. */
    List<List<Integer>> all() {
        return groups;
    }

    Optional<List<Integer>> of(int chip) {
        return groups.stream().filter(group -> group.contains(chip)).findFirst();
    }

    private boolean isKnown(int chip) {
        return known.stream().anyMatch(group -> group.contains(chip));
    }
}
