package io.ascenddra.plugin.ledger;

import io.ascenddra.api.usage.ReservedResources;
import java.util.List;
import java.util.stream.IntStream;

/** One device that a prepared claim reserves. Admin access and failed prepares reserve nothing. */
public record Reservation(Entry entry, int index) {
    public static List<Reservation> of(Entry entry) {
        return IntStream.range(
                        0,
                        entry.prepareCount() == 0
                                ? 0
                                : entry.usage().resources().size())
                .mapToObj(index -> new Reservation(entry, index))
                .filter(reservation -> !(reservation.item().grant() instanceof Grant.AdminAccess))
                .toList();
    }

    public Entry.Item item() {
        return entry.items().get(index);
    }

    public ReservedResources resources() {
        return entry.usage().resources().get(index);
    }

    public String namespace() {
        return entry.namespace();
    }

    public String claim() {
        return entry.name();
    }
}
