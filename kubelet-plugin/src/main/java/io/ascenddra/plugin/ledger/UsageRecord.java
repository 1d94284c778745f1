package io.ascenddra.plugin.ledger;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.ascenddra.api.usage.ReservedResources;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Who reserved what, and when. It is part of the intent, so metering costs a prepare no write.
 *
 * @param since in Unix milliseconds; null in an entry that was rebuilt
 * @param pod the first that the claim was prepared for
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
