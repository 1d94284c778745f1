package io.ascenddra.plugin.ledger;

import io.ascenddra.api.usage.Purchase;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Who reserved what, and when. It is part of the intent, so metering costs a prepare no write.
 *
 * @param since in Unix milliseconds; null in an entry that was rebuilt
 * @param pod the first that the claim was prepared for
 * @param purchases one for each of the entry's items
 */
public record Receipt(@Nullable Long since, String pod, String podUid, List<Purchase> purchases) {
    public static final Receipt NONE = new Receipt(null, "", "", List.of());

    public Receipt {
        Stream.of(pod, podUid).forEach(Objects::requireNonNull);
        purchases = List.copyOf(purchases);
    }
}
