package io.ascenddra.controller.billing;

import io.ascenddra.api.billing.DailyUsage;
import io.ascenddra.api.billing.NodeUsage;
import io.ascenddra.api.billing.PriceHistory;
import io.ascenddra.api.billing.UsageLabels;
import io.ascenddra.controller.billing.UsageStore.Stored;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Moves closed node records into daily totals. A daily record names what it includes, and is written before those are
 * deleted, so a crash or a second leader neither loses nor repeats any.
 */
final class DailyMerger {
    /** With this much, a part is full and a batch is written. Both together stay below etcd's limit of 1.5 MB. */
    private static final int FULL = 256 << 10;

    private final UsageStore store;
    private final PriceHistory prices;
    private final List<NodeUsage> batch = new ArrayList<>();
    private int batchSize;

    DailyMerger(UsageStore store, PriceHistory prices) {
        this.store = store;
        this.prices = prices;
    }

    void mergeBefore(LocalDate day) {
        store.forEach(NodeUsage.class, List.of(UsageLabels.CLOSED, UsageLabels.before(day)), this::add);
        flush();
    }

    private void add(Stored<NodeUsage> usage) {
        if (batchSize >= FULL
                || (!batch.isEmpty()
                        && !batch.get(0).day().equals(usage.record().day()))) {
            flush();
        }
        batch.add(usage.record());
        batchSize += usage.size();
    }

    private void flush() {
        if (!batch.isEmpty() && merge(batch.get(0).day())) {
            batch.forEach(usage -> store.delete(usage.name()));
        }
        batch.clear();
        batchSize = 0;
    }

    /** Writes to the day's first part that is not full. False if a part cannot be read, as it may include any record. */
    private boolean merge(LocalDate day) {
        List<NodeUsage> missing = new ArrayList<>(batch);
        for (int number = 0; !missing.isEmpty(); number++) {
            Stored<DailyUsage> part = store.find(DailyUsage.class, DailyUsage.empty(day + "-daily-" + number, day))
                    .orElse(null);
            if (part == null) {
                return false;
            }
            Set<String> merged = Set.copyOf(part.record().merged());
            missing.removeIf(usage -> merged.contains(usage.name()));
            if (part.size() < FULL && !missing.isEmpty()) {
                store.write(part, part.record().plus(missing, prices));
                break;
            }
        }
        return true;
    }
}
