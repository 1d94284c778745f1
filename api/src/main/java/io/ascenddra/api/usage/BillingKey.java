package io.ascenddra.api.usage;

/**
 * The labels by which reserved capacity is metered and priced.
 *
 * @param policy empty for cards and vNPUs
 */
public record BillingKey(String namespace, String deviceClass, String model, String policy) {}
