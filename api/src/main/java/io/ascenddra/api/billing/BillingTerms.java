package io.ascenddra.api.billing;

import io.ascenddra.api.settings.Billing;
import io.ascenddra.api.settings.Price;
import java.util.List;

/** All that a bill needs besides the records of usage. */
public record BillingTerms(Billing billing, List<Price> prices, PriceHistory history, List<MeteredNode> nodes) {}
