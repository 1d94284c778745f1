package io.ascenddra.api;

/** An invalid request or setting. The message is for the user who wrote it, and gives the cause and the remedy. */
public final class RefusedException extends RuntimeException {
    /** Messages quote their input, which may have any length. */
    private static final int MAX_LENGTH = 4096;

    public RefusedException(String message) {
        super(abbreviate(message));
    }

    /** The same refusal, prefixed with the field, container or file that caused it. */
    public RefusedException in(String place) {
        return new RefusedException(place + ": " + getMessage());
    }

    /** Keeps both ends, because the field comes first and the remedy last. */
    private static String abbreviate(String message) {
        int kept = MAX_LENGTH / 4;
        return message.length() <= MAX_LENGTH
                ? message
                : message.substring(0, kept) + "..." + message.substring(message.length() - kept);
    }
}
