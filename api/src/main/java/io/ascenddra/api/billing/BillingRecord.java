package io.ascenddra.api.billing;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;

/** The content of an {@link NpuUsage}. Times are Unix milliseconds. The component names belong to the stored format. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type")
@JsonSubTypes({
    @JsonSubTypes.Type(value = NodeUsage.class, name = "node"),
    @JsonSubTypes.Type(value = DailyUsage.class, name = "daily"),
    @JsonSubTypes.Type(value = PriceHistory.class, name = "prices")
})
public sealed interface BillingRecord permits DayRecord, PriceHistory {
    String name();
}
