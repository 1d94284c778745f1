package io.ascenddra.api.node;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import io.ascenddra.api.Bytes;
import io.ascenddra.api.claim.Policy;
import org.jspecify.annotations.Nullable;

/**
 * A device that the plugin has prepared for a claim. Admin access reserves no capacity and is not listed.
 *
 * @param claim {@code namespace/name}
 * @param vnpuId for a partition
 * @param cores for a share, as are memory and policy
 */
@JsonIgnoreProperties(ignoreUnknown = true)
@JsonInclude(JsonInclude.Include.NON_NULL)
public record PreparedDevice(
        String claim,
        String claimUid,
        String device,
        @Nullable Integer vnpuId,
        @Nullable Integer cores,
        @Nullable Bytes memory,
        @Nullable Policy policy) {
    public boolean belongsTo(String namespace) {
        return claim.startsWith(namespace + "/");
    }
}
