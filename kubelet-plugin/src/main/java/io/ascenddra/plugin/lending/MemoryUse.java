package io.ascenddra.plugin.lending;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.ascenddra.hdk.Sensors;
import io.ascenddra.plugin.ledger.Borrower;
import io.ascenddra.plugin.ledger.Entry;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.function.LongFunction;

/**
 * One reading of a chip's memory from the HDK.
 *
 * @param byClaim by UID. A process with several shares of the chip counts for the first
 * @param others what no owner has and no loan covers: the host's processes, and borrowers' use beyond their quotas
 * @param claimsByPid for each process that has the chip open, the claims of its container
 */
record MemoryUse(Map<String, Long> byClaim, long others, Map<Long, SortedSet<String>> claimsByPid) {
    /**
     * A process that is exiting has lost its mounts, so it keeps the claims that it had {@code before}. The driver frees
     * its memory late. That is not among {@code others}, or one borrower's end would cause the next one's recall.
     */
    static MemoryUse of(
            int chip,
            List<Sensors.ProcessMemory> processes,
            List<Entry> entries,
            LongFunction<Optional<SortedSet<String>>> claimsOf,
            Map<Long, SortedSet<String>> before) {
        Set<String> tenants = entries.stream()
                .filter(entry -> !entry.sharesOn(chip).isEmpty())
                .map(Entry::uid)
                .collect(toSet());
        Map<String, Long> unusedLoans = Borrower.on(chip, entries).stream()
                .collect(toMap(borrower -> borrower.entry().uid(), borrower -> Headroom.quotaOf(borrower.shares())));
        Map<String, Long> byClaim = new HashMap<>();
        Map<Long, SortedSet<String>> claimsByPid = new HashMap<>();
        long others = 0;
        for (Sensors.ProcessMemory process : processes) {
            Optional<SortedSet<String>> current = claimsOf.apply(process.hostPid());
            Optional<SortedSet<String>> claims = current.or(() -> Optional.ofNullable(before.get(process.hostPid())));
            claims.ifPresent(found -> claimsByPid.put(process.hostPid(), found));
            long left = process.usedBytes();
            for (String uid : claims.stream()
                    .flatMap(Set::stream)
                    .filter(tenants::contains)
                    .toList()) {
                long part = Math.min(left, unusedLoans.getOrDefault(uid, left));
                unusedLoans.computeIfPresent(uid, (key, unused) -> unused - part);
                byClaim.merge(uid, part, Long::sum);
                left -= part;
            }
            others += current.isEmpty() && claims.isPresent() ? 0 : left;
        }
        return new MemoryUse(byClaim, others, claimsByPid);
    }

    long bytesOf(Entry entry) {
        return byClaim.getOrDefault(entry.uid(), 0L);
    }
}
