package io.ascenddra.api.node;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One reset, as the NpuNode shows it and as the plugin stores it.
 *
 * @param id the token of its {@link ResetRequest}, if it had one
 * @param chips all that go down, including {@code chip}
 * @param automatic whether {@code health.autoReset} started it
 * @param since when the phase began, in RFC 3339
 * @param message why it was refused, or what has gone wrong
 */
@JsonIgnoreProperties(ignoreUnknown = true)
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Reset(
        String id,
        int chip,
        List<Integer> chips,
        boolean automatic,
        Phase phase,
        String since,
        @Nullable String message) {

    public enum Phase {
        /** The plugin checks that the chips are idle, and destroys their vNPUs. */
        @JsonProperty("Preparing")
        PREPARING,
        /** The HDK may have been called. */
        @JsonProperty("Resetting")
        RESETTING,
        @JsonProperty("Booting")
        BOOTING,
        @JsonProperty("Succeeded")
        SUCCEEDED,
        /** No chip was reset. */
        @JsonProperty("Refused")
        REFUSED,
        @JsonProperty("Failed")
        FAILED;

        public boolean isFinal() {
            return compareTo(SUCCEEDED) >= 0;
        }
    }

    public static Reset intent(String id, int chip, List<Integer> chips, boolean automatic, Instant now) {
        return new Reset(id, chip, chips, automatic, Phase.PREPARING, format(now), null);
    }

    public Reset in(Phase next, Instant now, @Nullable String why) {
        return new Reset(id, chip, chips, automatic, next, format(now), why);
    }

    public Instant sinceInstant() {
        return Instant.parse(since);
    }

    private static String format(Instant time) {
        return time.truncatedTo(ChronoUnit.SECONDS).toString();
    }
}
