package io.ascenddra.plugin.lending;

import com.google.common.collect.Lists;
import io.ascenddra.api.device.Capacity;
import io.ascenddra.api.node.Chip;
import io.ascenddra.plugin.ledger.Borrower;
import io.ascenddra.plugin.ledger.Grant;
import java.util.ArrayList;
import java.util.List;

/** What is left of a chip. An amount is negative if more than all of it is taken. */
record Headroom(long memory, int tenants, int processes) {
    static final Headroom NONE = new Headroom(0, 0, 0);

    static Headroom allOf(Chip chip) {
        return new Headroom(chip.memory().count(), Capacity.TENANTS_PER_CHIP, Capacity.PROCESSES_PER_CHIP);
    }

    /** After these shares, which together take {@code bytes}. */
    Headroom less(List<Grant.Share> shares, long bytes) {
        return new Headroom(
                memory - bytes,
                tenants - shares.size(),
                processes
                        - shares.stream()
                                .mapToInt(share -> share.size().processes())
                                .sum());
    }

    Headroom withAtMost(long bytes) {
        return new Headroom(Math.min(memory, bytes), tenants, processes);
    }

    static long quotaOf(List<Grant.Share> shares) {
        return shares.stream().mapToLong(share -> share.size().memory().count()).sum();
    }

    boolean holds(List<Borrower> borrowers) {
        List<Grant.Share> shares = borrowers.stream()
                .flatMap(borrower -> borrower.shares().stream())
                .toList();
        Headroom left = less(shares, quotaOf(shares));
        return shares.isEmpty() || (left.memory >= 0 && left.tenants >= 0 && left.processes >= 0);
    }

    /**
     * Those that must go, beyond the ones that are recalled already. Each stays if it fits beside all that stay and come
     * later in the order, so none goes whose room is not needed.
     */
    List<Borrower> victimsAmong(List<Borrower> inRecallOrder) {
        List<Borrower> staying = new ArrayList<>();
        List<Borrower> victims = new ArrayList<>();
        for (Borrower borrower : Lists.reverse(inRecallOrder)) {
            if (!borrower.isRecalled()) {
                staying.add(borrower);
                if (!holds(staying)) {
                    staying.remove(borrower);
                    victims.add(0, borrower);
                }
            }
        }
        return victims;
    }
}
