package io.ascenddra.plugin.shares;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Pattern;

/**
 * Tells which of the host's processes have which shares, by their mounts. Unlike a cgroup's name, that does not depend on
 * the runtime, and it is right for a pod with several claims. The plugin sees them only with {@code hostPID}.
 */
public record ShareProcesses(Path proc) {
    private static final Pattern QUOTA_MOUNT = Pattern.compile(
            "^(?:\\S+ ){4}" + ShareFiles.IN_CONTAINER + "/shares/\\d+-(\\S+)-\\d+/quota ", Pattern.MULTILINE);
    private static final Pattern LOAN_LOCK = Pattern.compile(
            "^\\d+: POSIX +ADVISORY +READ +(\\d+) \\S+ %1$s %1$s$".formatted(RecallMarks.END), Pattern.MULTILINE);

    /** The UIDs of the claims whose shares the process has. Empty if it has ended. */
    public Optional<SortedSet<String>> claimsOf(long pid) {
        try {
            return Optional.of(QUOTA_MOUNT
                    .matcher(Files.readString(proc.resolve(pid + "/mountinfo"), ISO_8859_1))
                    .results()
                    .map(mount -> mount.group(1))
                    .collect(toCollection(TreeSet::new)));
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    /** The processes whose shims hold a loan, and so act on its recall. Java itself could test a lock only by taking it. */
    public Set<Long> holdersOfLoans() {
        try {
            return LOAN_LOCK
                    .matcher(Files.readString(proc.resolve("locks"), ISO_8859_1))
                    .results()
                    .map(lock -> Long.valueOf(lock.group(1)))
                    .collect(toSet());
        } catch (IOException e) {
            return Set.of();
        }
    }

    /** Every process of every container that has the claim's shares. */
    public List<ProcessHandle> of(String claimUid) {
        Map<Path, Boolean> byNamespace = new HashMap<>();
        return ProcessHandle.allProcesses()
                .filter(process -> has(process.pid(), claimUid, byNamespace))
                .toList();
    }

    /** Reads the mounts once for each mount namespace, since a node has far more processes than containers. */
    private boolean has(long pid, String claimUid, Map<Path, Boolean> byNamespace) {
        try {
            Path namespace = Files.readSymbolicLink(proc.resolve(pid + "/ns/mnt"));
            if (!byNamespace.containsKey(namespace)) {
                claimsOf(pid).ifPresent(claims -> byNamespace.put(namespace, claims.contains(claimUid)));
            }
            return byNamespace.getOrDefault(namespace, false);
        } catch (IOException e) {
            return false;
        }
    }
}
