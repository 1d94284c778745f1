package io.ascenddra.plugin.ledger;

import java.security.SecureRandom;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The state of a claim of spare capacity. The JSON property names belong to the stored format.
 *
 * @param id by which the shims recall it. A slot has many borrowers in turn, so each prepare gets a new one
 * @param priority that of the claim's first pod
 * @param recall null while the borrower may run
 */
public record Loan(long id, int priority, @Nullable Recall recall) {
    /**
     * The decision to take a loan back.
     *
     * @param at in Unix milliseconds; the grace period starts then
     * @param ended whether all of the borrower's processes are gone, so that it holds nothing on the chip
     */
    public record Recall(long at, String reason, boolean ended) {}

    public static Loan forPriority(int priority) {
        return new Loan(new SecureRandom().nextLong(1, Long.MAX_VALUE), priority, null);
    }

    public Loan recalled(Instant at, String reason) {
        return new Loan(id, priority, new Recall(at.toEpochMilli(), reason, false));
    }

    public Loan ended() {
        return recall == null ? this : new Loan(id, priority, new Recall(recall.at, recall.reason, true));
    }
}
