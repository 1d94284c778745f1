package io.ascenddra.api.claim;

/** What the plugin and the controller tell the pod of a borrower that they evict. */
public final class SpareReclaimed {
    /** Of the pod's Event, and of the condition that the plugin sets. */
    public static final String REASON = "NpuSpareReclaimed";

    private SpareReclaimed() {}

    /** {@code claim} is {@code namespace/name}. */
    public static String message(String claim, String why) {
        return "claim %s: its spare capacity is taken back, because %s".formatted(claim, why);
    }
}
