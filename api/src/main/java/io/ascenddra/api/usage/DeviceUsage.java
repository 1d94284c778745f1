package io.ascenddra.api.usage;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import org.jspecify.annotations.Nullable;

/**
 * The requested and the used resources of one device of a claim.
 *
 * @param request the claim's request; with {@code device}, it identifies this entry within the claim
 * @param tally for a share
 */
@JsonIgnoreProperties(ignoreUnknown = true)
public record DeviceUsage(
        String namespace,
        String claim,
        String request,
        String device,
        int chip,
        String pod,
        String podUid,
        ReservedResources purchase,
        Use use,
        @Nullable Tally tally) {

    /** The counters that a share's processes have accumulated since it was prepared. */
    @JsonIgnoreProperties(ignoreUnknown = true)
    public record Tally(double heldSeconds, double throttledSeconds, long refusals) {}
}
