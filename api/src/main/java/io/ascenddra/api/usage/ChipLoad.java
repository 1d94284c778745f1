package io.ascenddra.api.usage;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import io.ascenddra.api.node.Chip;
import org.jspecify.annotations.Nullable;

/**
 * One chip's measurements. A value is null if the HDK did not report it.
 *
 * @param use its memory excludes the chip's reserved memory
 * @param rawMemoryUsed as the HDK reports it: like {@code rawMemoryTotal}, it includes the reserved memory
 */
@JsonIgnoreProperties(ignoreUnknown = true)
public record ChipLoad(
        Chip chip,
        Use use,
        @Nullable Long rawMemoryUsed,
        @Nullable Long rawMemoryTotal,
        @Nullable Integer celsius,
        @Nullable Double watts) {}
