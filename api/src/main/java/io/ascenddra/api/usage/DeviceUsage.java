package io.ascenddra.api.usage;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import io.ascenddra.api.device.DeviceName;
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
    /** Whether it is spare capacity. The memory of its {@code purchase} is then borrowed, and nothing is bought. */
    public boolean borrows() {
        return DeviceName.parse(device).orElse(null) instanceof DeviceName.Spare;
    }

    /** The counters that a share's processes have accumulated since it was prepared. */
    @JsonIgnoreProperties(ignoreUnknown = true)
    public record Tally(double heldSeconds, double throttledSeconds, long refusals) {}
}
