package io.ascenddra.api.input;

import static java.util.Comparator.comparingInt;

import java.util.Collection;
import java.util.Locale;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Guesses what a mistyped word was meant to be. */
public final class Spelling {
    private Spelling() {}

    public static String nearest(String typed, Collection<String> valid) {
        return valid.stream().min(comparingInt(word -> distance(typed, word))).orElseThrow();
    }

    public static int distance(String one, String other) {
        return LevenshteinDistance.getDefaultInstance()
                .apply(one.toLowerCase(Locale.ROOT), other.toLowerCase(Locale.ROOT));
    }
}
