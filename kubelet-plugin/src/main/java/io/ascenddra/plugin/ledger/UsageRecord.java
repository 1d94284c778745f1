package io.ascenddra.plugin.ledger;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.ascenddra.api.usage.ReservedResources;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a claim reserves, for which pod, and since when. It is stored with the intent, so metering adds no write to a
 * prepare.
 *
 * @param since in Unix milliseconds; null in a rebuilt entry
 * @param pod the first pod that the claim was prepared for
 * @param resources one for each of the entry's items
 */
public record UsageRecord(
        @Nullable Long since,
        String pod,
        String podUid,
        @JsonProperty("purchases") List<ReservedResources> resources) {
    public static final UsageRecord NONE = new UsageRecord(null, "", "", List.of());

    public UsageRecord {
        Stream.of(pod, podUid).forEach(Objects::requireNonNull);
        resources = List.copyOf(resources);
    }
}
