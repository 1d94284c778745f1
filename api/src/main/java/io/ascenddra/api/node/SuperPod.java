package io.ascenddra.api.node;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import io.ascenddra.api.device.Attribute;
import java.util.Map;
import java.util.Set;

/**
 * A chip's place in a super-pod, which is a group of servers whose chips are linked directly.
 *
 * @param sdid identifies the chip within the super-pod: a rank table's {@code super_device_id}
 */
@JsonIgnoreProperties(ignoreUnknown = true)
public record SuperPod(long id, int serverIndex, long sdid) {
    /** The device attributes that {@link #attributes} gives. */
    public static final Set<String> ATTRIBUTES = Set.of(Attribute.SUPER_POD_ID, Attribute.SERVER_INDEX, Attribute.SDID);

    public Map<String, Long> attributes() {
        return Map.of(Attribute.SUPER_POD_ID, id, Attribute.SERVER_INDEX, (long) serverIndex, Attribute.SDID, sdid);
    }
}
