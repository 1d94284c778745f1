package io.ascenddra.api.node;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;

/**
 * A chip's place in a super-pod, which is a group of servers whose chips are linked directly.
 *
 * @param sdid identifies the chip within the super-pod: a rank table's {@code super_device_id}
 */
@JsonIgnoreProperties(ignoreUnknown = true)
public record SuperPod(long id, int serverIndex, long sdid) {}
