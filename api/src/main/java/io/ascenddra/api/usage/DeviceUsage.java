package io.ascenddra.api.usage;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import org.jspecify.annotations.Nullable;

/**
 * One device of one claim: what was bought, and what is used.
 *
 * @param request with the device, it tells the parts of a claim apart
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

    /** What a share's processes have counted since it was prepared. */
    @JsonIgnoreProperties(ignoreUnknown = true)
    public record Tally(double heldSeconds, double throttledSeconds, long refusals) {}
}
