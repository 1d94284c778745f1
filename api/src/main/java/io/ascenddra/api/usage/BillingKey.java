package io.ascenddra.api.usage;

/**
 * What a namespace is billed for.
 *
 * @param policy empty for cards and vNPUs
 */
public record BillingKey(String namespace, String deviceClass, String model, String policy) {}
