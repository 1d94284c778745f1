package io.ascenddra.controller.cache;

import io.ascenddra.api.claim.Packing;
import io.ascenddra.api.claim.ShareSize;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A request that gets nothing until steering has made room for it, on chips that its CEL selectors accept. */
public sealed interface SteeredAsk {
    List<String> selectors();

    int count();

    /** Where to put out its seats; null if it takes none, and so goes to any open chip. */
    @Nullable
    Packing seating();

    record Shares(
            List<String> selectors,
            int count,
            ShareSize quota,
            @Nullable Packing seating) implements SteeredAsk {}

    /** Only vNPUs that take seats are steered. */
    record Vnpus(List<String> selectors, int count, Map<String, Long> amounts, Packing seating) implements SteeredAsk {}
}
