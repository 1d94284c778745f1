package io.ascenddra.cli.output;

import java.util.regex.Pattern;

/** Removes credentials from text that a user attaches to a bug. */
public final class Credentials {
    public static final String MARK = "REDACTED";

    /** A webhook's token in its path, a JSON Web Token, and the user and password of a URL. */
    private static final Pattern CREDENTIAL = Pattern.compile("(?<=/)\\d{1,18}-\\p{XDigit}{32}"
            + "|\\beyJ[\\w-]{8,}+[.][\\w-]++[.][\\w-]++"
            + "|(?<=://)[^\\s/@\"\\\\]++(?=@)");

    private Credentials() {}

    public static String redact(String text) {
        return CREDENTIAL.matcher(text).replaceAll(MARK);
    }
}
