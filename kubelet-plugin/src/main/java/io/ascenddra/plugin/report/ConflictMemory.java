package io.ascenddra.plugin.report;

import io.ascenddra.api.node.ConflictingPlugin;
import io.fabric8.kubernetes.api.model.Node;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds another device plugin's resource on the Node, also while that plugin has yet to register again. A kubelet that
 * restarts can take the resource's capacity to 0 at once, so a file remembers it across a reboot.
 */
final class ConflictMemory {
    /** As long as a kubelet that keeps running waits for a plugin. */
    private static final Duration GRACE = Duration.ofMinutes(5);

    private static final Logger LOG = LoggerFactory.getLogger(ConflictMemory.class);

    private final Path marker;
    private final Predicate<String> isNpuResource;
    private final InstantSource clock;
    private @Nullable Instant lastOffered;

    ConflictMemory(Path stateDir, Predicate<String> isNpuResource, InstantSource clock) {
        this.marker = stateDir.resolve("other-plugin");
        this.isNpuResource = isNpuResource;
        this.clock = clock;
        lastOffered = Files.exists(marker) ? clock.instant() : null;
    }

    Optional<String> resourceOn(Node node) {
        Optional<String> present = ConflictingPlugin.resourceOn(node, isNpuResource);
        Optional<String> listed = node.getStatus().getCapacity().keySet().stream()
                .filter(isNpuResource)
                .sorted()
                .findFirst();
        boolean graceEnded = lastOffered == null || !clock.instant().isBefore(lastOffered.plus(GRACE));
        if (ConflictingPlugin.isAllocatableOn(node, isNpuResource)) {
            remember(clock.instant());
        } else if (listed.isEmpty() || graceEnded) {
            remember(null);
        }
        return present.or(() -> listed.filter(name -> lastOffered != null));
    }

    private void remember(@Nullable Instant time) {
        boolean changed = (time == null) != (lastOffered == null);
        lastOffered = time;
        try {
            if (changed && time == null) {
                Files.deleteIfExists(marker);
            } else if (changed) {
                Files.write(marker, new byte[0]);
            }
        } catch (IOException e) {
            LOG.warn("cannot update {}: {}", marker, e.toString());
        }
    }
}
