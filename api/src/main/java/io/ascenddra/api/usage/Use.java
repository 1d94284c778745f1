package io.ascenddra.api.usage;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import org.jspecify.annotations.Nullable;

/**
 * Current usage. A value is null if it cannot be measured.
 *
 * @param cores in percent of the chip
 * @param memory in bytes
 */
@JsonIgnoreProperties(ignoreUnknown = true)
public record Use(@Nullable Double cores, @Nullable Long memory) {
    public static final Use UNKNOWN = new Use(null, null);
}
