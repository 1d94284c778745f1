package io.ascenddra.allocation.selector;

import static java.util.Objects.requireNonNullElse;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The CEL functions of which a single call could take unbounded time or memory. Each checks its arguments first. */
final class BoundedFunctions {
    static final int MAX_PATTERN_LENGTH = 1024;

    /** The pattern's length times all of its repeat counts, which bounds its program and the depth of recursion in it. */
    private static final long MAX_PATTERN_SIZE = 4096;

    /** That size times the length of the text. */
    private static final long MAX_MATCH_STEPS = 10_000_000;

    private static final Pattern REPEAT = Pattern.compile("\\{(\\d+)(?:,(\\d*))?}");
    private static final Pattern IGNORES_CASE = Pattern.compile("\\(\\?[a-zA-Z-]*i");
    private static final Pattern BEYOND_ASCII = Pattern.compile("[^\\p{ASCII}]|\\\\(x\\{|[pP])");

    static final class TooCostlyException extends RuntimeException {}

    private BoundedFunctions() {}

    /**
     * Unlike Go's RE2, Java's does not limit nested repeats, and never returns from folding the case of some
     * characters, such as U+1C80. Neither can be interrupted.
     */
    static boolean matches(String text, String pattern) {
        if (pattern.length() > MAX_PATTERN_LENGTH
                || (IGNORES_CASE.matcher(pattern).find()
                        && BEYOND_ASCII.matcher(pattern).find())) {
            throw new TooCostlyException();
        }
        double size = expandedSize(pattern);
        if (size > MAX_PATTERN_SIZE || size * text.length() > MAX_MATCH_STEPS) {
            throw new TooCostlyException();
        }
        return com.google.re2j.Pattern.compile(pattern).matcher(text).find();
    }

    static String replace(String text, String target, String replacement) {
        if ((long) text.length() * replacement.length() > 16L * EvaluationMonitor.MAX_VALUE_SIZE) {
            throw new TooCostlyException();
        }
        return text.replace(target, replacement);
    }

    /** Only the repeat of a group, or of another repeat, can multiply. Any other adds its count. */
    private static double expandedSize(String pattern) {
        double sum = pattern.length();
        double factor = 1;
        for (Matcher repeat = REPEAT.matcher(pattern); repeat.find(); ) {
            String most = requireNonNullElse(repeat.group(2), "");
            double count = Math.max(1, Double.parseDouble(most.isEmpty() ? repeat.group(1) : most));
            if (repeat.start() > 0 && ")}E".indexOf(pattern.charAt(repeat.start() - 1)) >= 0) {
                factor *= count;
            } else {
                sum += count;
            }
        }
        return sum * factor;
    }
}
