package io.ascenddra.api.usage;

/**
 * The labels by which reserved capacity is metered and priced.
 *
 * @param policy empty for cards and vNPUs, and {@link #SPARE} for borrowers
 */
public record BillingKey(String namespace, String deviceClass, String model, String policy) {
    /** A class can select both shares and spare capacity, so the class alone does not tell their prices apart. */
    public static final String SPARE = "spare";
}
