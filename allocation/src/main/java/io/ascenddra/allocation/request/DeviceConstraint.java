package io.ascenddra.allocation.request;

import java.util.List;

/**
 * A claim's {@code matchAttribute} or {@code distinctAttribute}.
 *
 * @param attribute with its domain
 * @param requests empty for all of the claim's
 */
public record DeviceConstraint(String claim, boolean distinct, String attribute, List<String> requests) {
    public boolean covers(NpuRequest request, Alternative alternative) {
        return claim.equals(request.claim())
                && (requests.isEmpty()
                        || requests.contains(alternative.name())
                        || requests.contains(alternative.request()));
    }
}
