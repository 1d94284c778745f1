package io.ascenddra.cli.recommend;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.ascenddra.api.device.DeviceType;

/**
 * What a request asks of one device.
 *
 * @param policy empty unless it is a share
 * @param template empty unless it is a vNPU that is advised
 * @param cores in percent of the chip
 * @param memory in bytes
 */
record Size(
        String type,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) String policy,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) String template,
        int cores,
        long memory) {
    static final Size UNKNOWN = new Size("", "", "", 0, 0);

    boolean is(DeviceType other) {
        return type.equals(other.toString());
    }

    /** The part of a chip that it takes: that of its cores or of its memory, whichever is larger. */
    double chips(long chipMemory) {
        return is(DeviceType.CARD) ? 1 : Math.max(cores / 100.0, Math.min(1, (double) memory / chipMemory));
    }

    /** As {@code top} names it. */
    String kind() {
        if (is(DeviceType.PARTITION)) {
            return template.isEmpty() ? "vnpu" : template;
        }
        return policy.isEmpty() ? type : policy;
    }
}
