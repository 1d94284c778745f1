package io.ascenddra.plugin.shares;

import static io.ascenddra.api.device.Capacity.TENANTS_PER_CHIP;

import io.ascenddra.plugin.ledger.Entry;
import io.ascenddra.plugin.ledger.Grant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Assigns each share one of its chip's slot files, through which it tells other shares that it needs the chip. */
public final class Slots {
    private Slots() {}

    /** Gives the lowest free slot to each share that has none. */
    public static Entry assign(Entry entry, List<Entry> all) {
        List<Grant.Share> taken = new ArrayList<>(shares(Stream.concat(all.stream(), Stream.of(entry))));
        List<Entry.Item> items = new ArrayList<>();
        for (Entry.Item item : entry.items()) {
            if (item.grant() instanceof Grant.Share share && share.slot() == null) {
                Grant.Share placed = share.inSlot(firstFree(share.chip(), taken));
                taken.add(placed);
                items.add(item.with(placed));
            } else {
                items.add(item);
            }
        }
        return entry.withItems(List.copyOf(items));
    }

    private static List<Grant.Share> shares(Stream<Entry> entries) {
        return entries.flatMap(entry -> entry.grants(Grant.Share.class).stream())
                .toList();
    }

    private static int firstFree(int chip, List<Grant.Share> taken) {
        return IntStream.range(0, TENANTS_PER_CHIP)
                .filter(slot -> taken.stream()
                        .noneMatch(share ->
                                share.chip() == chip && Integer.valueOf(slot).equals(share.slot())))
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("chip " + chip + " has more shares than slots"));
    }
}
