package io.ascenddra.cli.doctor;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** The result of one check. The remedy is empty if no action is needed. */
record Finding(Result result, String check, String detail, String remedy) {
    enum Result {
        OK,
        WARN,
        FAIL,
        SKIP;

        @JsonValue
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    static Finding ok(String check, String detail) {
        return new Finding(Result.OK, check, detail, "");
    }

    static Finding skip(String check, String detail) {
        return new Finding(Result.SKIP, check, detail, "");
    }

    static Finding warn(String check, String detail, String remedy) {
        return new Finding(Result.WARN, check, detail, remedy);
    }

    static Finding fail(String check, String detail, String remedy) {
        return new Finding(Result.FAIL, check, detail, remedy);
    }
}
