package io.ascenddra.api.usage;

/**
 * The labels by which reserved capacity is metered and priced.
 *
 * @param policy empty for cards and vNPUs, and {@link #SPARE} for borrowers
 */
public record BillingKey(String namespace, String deviceClass, String model, String policy) {
    /** A custom class's name does not tell whether it is for spare capacity, so its prices must. */
    public static final String SPARE = "spare";
}
