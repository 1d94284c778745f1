package io.ascenddra.plugin.ledger;

import com.fasterxml.jackson.annotation.JsonValue;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.Locale;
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
    public record Recall(long at, Cause cause, boolean ended) {
        public static Recall of(Instant at, Cause cause) {
            return new Recall(at.toEpochMilli(), cause, false);
        }

        public Recall asEnded() {
            return new Recall(at, cause, true);
        }
    }

    /** The borrower's namespace reads the explanation, so it names no other claim. */
    public enum Cause {
        MEMORY("an owner of the chip needs its memory"),
        CARD("the chip was allocated as a card"),
        VNPU("the chip was allocated to a vNPU"),
        SHARE("a new share needs the room"),
        RESET("the chip is being reset"),
        OTHER("the node no longer lends it");

        private final String explanation;

        Cause(String explanation) {
            this.explanation = explanation;
        }

        public String explanation() {
            return explanation;
        }

        @JsonValue
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public static Loan forPriority(int priority) {
        return new Loan(new SecureRandom().nextLong(1, Long.MAX_VALUE), priority, null);
    }

    /** The first recall's time and cause stay, and a loan that has ended stays so. */
    public Loan with(Recall latest) {
        Recall first = recall == null ? latest : recall;
        return new Loan(id, priority, latest.ended() ? first.asEnded() : first);
    }
}
