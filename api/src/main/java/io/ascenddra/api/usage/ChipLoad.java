package io.ascenddra.api.usage;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import io.ascenddra.api.node.Chip;
import org.jspecify.annotations.Nullable;

/**
 * One chip's readings; null where it gave none.
 *
 * @param use its memory is without what the chip keeps for itself
 * @param rawMemoryUsed as the HDK reports it, like the total: with what the chip keeps for itself
 */
@JsonIgnoreProperties(ignoreUnknown = true)
public record ChipLoad(
        Chip chip,
        Use use,
        @Nullable Long rawMemoryUsed,
        @Nullable Long rawMemoryTotal,
        @Nullable Integer celsius,
        @Nullable Double watts) {}
