package io.ascenddra.api;

/** A request or a setting that cannot be honoured. The message is for its author: it gives the cause and the remedy. */
public final class RefusedException extends RuntimeException {
    public RefusedException(String message) {
        super(message);
    }

    /** The same refusal, saying where it arose. */
    public RefusedException in(String place) {
        return new RefusedException(place + ": " + getMessage());
    }
}
