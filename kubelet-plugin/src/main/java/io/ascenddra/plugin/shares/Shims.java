package io.ascenddra.plugin.shares;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.ascenddra.api.Digest;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.claim.Claims;
import io.ascenddra.api.device.Capacity;
import io.ascenddra.cdi.Mount;
import io.ascenddra.plugin.host.AtomicFiles;
import io.ascenddra.plugin.ledger.Entry;
import io.ascenddra.plugin.ledger.Grant;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The builds of the shim that this node's shares load, each in a folder named by its hash. The shims of one chip must
 * schedule by the same rules, so the folder also names the version of the slot records that its shim writes.
 */
public final class Shims {
    public static final String LIBRARY = "libascend_dra_shim.so";
    public static final String OUTDATED = "takes no new shares until those from before the upgrade have ended";

    private static final String IN_CONTAINER = ShareFiles.IN_CONTAINER + "/lib/" + LIBRARY;
    private static final String PRELOAD = "ld.so.preload";
    private static final String RECORD_VERSION = "slot-v2";
    private static final String LOANS_VERSION = "loans-v1";

    private final Path folder;
    private final byte[] current;
    private final String currentHash;

    Shims(Path folder, Path library) throws IOException {
        this.folder = folder;
        current = Files.readAllBytes(library);
        currentHash = Digest.of(current);
    }

    /** The chips with a share whose shim cannot run beside the current one. */
    public Set<Integer> outdatedChips(List<Entry> entries) {
        return entries.stream()
                .filter(entry -> entry.shim() != null && isOutdated(entry.shim()))
                .flatMap(Shims::chips)
                .collect(toSet());
    }

    /**
     * A share keeps the shim that it started with for as long as that is installed. One that was allocated before the
     * scheduler could know that its chip is outdated gets the shim of its neighbours, since it could not start otherwise.
     */
    public Entry assign(Entry entry, List<Entry> others) {
        Set<Integer> chips = chips(entry).collect(toSet());
        if (chips.isEmpty() || (entry.shim() != null && isInstalled(entry.shim()))) {
            return entry;
        }
        List<String> neighbours = others.stream()
                .filter(other -> chips(other).anyMatch(chips::contains))
                .map(Entry::shim)
                .filter(Objects::nonNull)
                .toList();
        if (neighbours.stream().noneMatch(this::isOutdated)) {
            return entry.withShim(currentHash);
        }
        boolean needsCurrent = entry.grants(Grant.Share.class).stream()
                .anyMatch(
                        share -> share.latencySensitive() || share.size().processes() > Capacity.PROCESSES_PER_TENANT);
        if (!needsCurrent && neighbours.stream().allMatch(this::isOutdated)) {
            return entry.withShim(neighbours.get(0));
        }
        throw outdatedChip();
    }

    /** Whether the entry's shim waits for memory that is lent. One that is not prepared yet will get the current shim. */
    public boolean knowsLoans(Entry entry) {
        String hash = entry.shim();
        return hash == null
                || hash.equals(currentHash)
                || Files.exists(folder.resolve(hash).resolve(LOANS_VERSION));
    }

    /** Refuses a share that {@link #assign} could give only the outdated shim of its neighbours. */
    public void requireCurrent(Entry entry, List<Entry> others) {
        if (!Collections.disjoint(chips(entry).toList(), outdatedChips(others))) {
            throw outdatedChip();
        }
    }

    private static RefusedException outdatedChip() {
        return new RefusedException("one of its chips " + OUTDATED + "; wait, or " + Claims.RESCHEDULE);
    }

    /** A container loads one shim, whichever of its claims mounts it last. */
    public void requireAlike(Entry entry, List<Entry> ofSameContainer) {
        if (Stream.concat(Stream.of(entry), ofSameContainer.stream())
                        .map(Entry::shim)
                        .filter(Objects::nonNull)
                        .map(this::isOutdated)
                        .distinct()
                        .count()
                > 1) {
            throw new RefusedException(
                    "a container would have shares with the shims from before and after the upgrade; create its claims again");
        }
    }

    void ensure(String hash) throws IOException {
        Path own = folder.resolve(hash);
        if (hash.equals(currentHash)) {
            AtomicFiles.install(own.resolve(RECORD_VERSION), new byte[0], "r--r--r--");
            AtomicFiles.install(own.resolve(LOANS_VERSION), new byte[0], "r--r--r--");
            AtomicFiles.install(own.resolve(LIBRARY), current, "r-xr-xr-x");
        }
        AtomicFiles.install(own.resolve(PRELOAD), (IN_CONTAINER + "\n").getBytes(UTF_8), "r--r--r--");
    }

    Stream<Mount> mounts(Entry entry) {
        Path own = folder.resolve(requireNonNull(entry.shim()));
        return Stream.of(
                Mount.readOnly(own.resolve(LIBRARY).toString(), IN_CONTAINER),
                Mount.readOnly(own.resolve(PRELOAD).toString(), "/etc/" + PRELOAD));
    }

    Path folder() {
        return folder;
    }

    private boolean isInstalled(String hash) {
        return Files.exists(folder.resolve(hash).resolve(LIBRARY));
    }

    private boolean isOutdated(String hash) {
        return isInstalled(hash) && Files.notExists(folder.resolve(hash).resolve(RECORD_VERSION));
    }

    private static Stream<Integer> chips(Entry entry) {
        return entry.grants(Grant.Share.class).stream().map(Grant.Share::chip);
    }
}
