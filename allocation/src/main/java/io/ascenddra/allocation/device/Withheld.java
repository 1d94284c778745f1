package io.ascenddra.allocation.device;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Why a device is not allocatable: a code for programs, and a message for people. */
public record Withheld(Reason reason, String message) {
    public static final Withheld UNTIL_NEEDED =
            new Withheld(Reason.STEERING, "the chip opens to shares when one needs it");

    public enum Reason {
        PLUGIN_NOT_SERVING("PluginNotServing"),
        CONFLICTING_PLUGIN("ConflictingPlugin"),
        UNHEALTHY("Unhealthy"),
        OUT_OF_SERVICE("OutOfService"),
        BROKEN_LINK("BrokenLink"),
        RESETTING("Resetting"),
        FIXED_CHIPS("FixedChips"),
        UNSUPPORTED("Unsupported"),
        FOREIGN_VNPU("ForeignVnpu"),
        IN_USE("InUse"),
        NOTHING_SPARE("NothingSpare"),
        RESERVED("Reserved"),
        STEERING("Steering"),
        POLICY_NOT_READY("PolicyNotReady"),
        FILLER("Filler");

        private final String code;

        Reason(String code) {
            this.code = code;
        }

        /** The value of the attribute {@code withheldReason}. */
        public String code() {
            return code;
        }

        Optional<Withheld> because(@Nullable String message) {
            return Optional.ofNullable(message).map(text -> new Withheld(this, text));
        }
    }
}
