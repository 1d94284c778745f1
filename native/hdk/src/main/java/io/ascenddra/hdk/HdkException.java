package io.ascenddra.hdk;

import java.util.Optional;
import java.util.function.Supplier;

/** A call to the vendor's library failed. */
public final class HdkException extends RuntimeException {
    public static final int NOT_PERMITTED = -8002;
    public static final int BUSY = -8013;
    public static final int NOT_SUPPORTED = -8255;

    private final int code;

    /** Called from C. */
    HdkException(String call, int code) {
        super("%s failed with %d (%s)".formatted(call, code, meaning(code)));
        this.code = code;
    }

    HdkException(String message) {
        super(message);
        this.code = 0;
    }

    /** DCMI's error code; 0 for a failure that has none. */
    public int code() {
        return code;
    }

    static <T> Optional<T> ifSupported(Supplier<T> call) {
        try {
            return Optional.of(call.get());
        } catch (HdkException e) {
            if (e.code() == NOT_SUPPORTED) {
                return Optional.empty();
            }
            throw e;
        }
    }

    static <T> Optional<T> ifSuccessful(Supplier<T> call) {
        try {
            return Optional.of(call.get());
        } catch (HdkException e) {
            return Optional.empty();
        }
    }

    private static String meaning(int code) {
        return switch (code) {
            case -8001 -> "a bad argument, no room for the vNPU, or a vNPU still in use";
            case NOT_PERMITTED -> "not permitted: it needs a privileged container on bare metal";
            case -8005 -> "an internal error, or no usable chip";
            case -8006 -> "timed out";
            case -8007, -8008 -> "no such chip or vNPU";
            case -8009, -8010, -8011 -> "the kernel driver or the chip did not answer";
            case -8012 -> "the chip is still starting";
            case BUSY -> "the chip is busy, or the call is not allowed in a container";
            case -8014 -> "a configuration or sysfs file could not be used";
            case -8015 -> "the reset failed";
            case -8017 -> "a firmware upgrade is under way";
            case -8020 -> "held by another container, or the vNPU lock timed out";
            case NOT_SUPPORTED -> "not supported by this chip or driver";
            default -> "see the DCMI manual";
        };
    }
}
