package io.ascenddra.api.input;

import static java.util.Comparator.comparingInt;

import java.util.Collection;
import java.util.Locale;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Finds the valid word that is nearest to a mistyped one, ignoring letter case. */
public final class Spelling {
    /** Longer than any Kubernetes name. Only this many characters are compared, which bounds the time. */
    private static final int MAX_LENGTH = 320;

    private static final int TYPO_EDITS = 2;
    private static final LevenshteinDistance UP_TO_A_TYPO = new LevenshteinDistance(TYPO_EDITS);

    private Spelling() {}

    public static String nearest(String typed, Collection<String> valid) {
        return valid.stream().min(comparingInt(word -> distance(typed, word))).orElseThrow();
    }

    public static int distance(String one, String other) {
        return LevenshteinDistance.getDefaultInstance().apply(normalize(one), normalize(other));
    }

    /** Whether at most two edits separate the words. Much faster than {@link #distance} for unrelated words. */
    public static boolean isClose(String one, String other) {
        return Math.abs(one.length() - other.length()) <= TYPO_EDITS
                && UP_TO_A_TYPO.apply(normalize(one), normalize(other)) >= 0;
    }

    private static String normalize(String word) {
        return word.substring(0, Math.min(word.length(), MAX_LENGTH)).toLowerCase(Locale.ROOT);
    }
}
