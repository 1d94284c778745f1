package io.ascenddra.controller.quota;

import io.ascenddra.daemon.RetryLaterException;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** How a namespace's reservations are stored. */
record ReservationFormat(int version, List<Reservation> reservations) {
    private static final int VERSION = 1;

    /** An object's annotations may have 256Ki in all. */
    private static final int LONGEST = 250 << 10;

    static String write(List<Reservation> reservations) {
        String text = JsonMapper.shared().writeValueAsString(new ReservationFormat(VERSION, reservations));
        if (text.length() > LONGEST) {
            throw RetryLaterException.overloaded(
                    "%d requests for NPUs are admitted but not yet stored, which is the limit"
                            .formatted(reservations.size()));
        }
        return text;
    }

    static List<Reservation> read(String text) {
        JsonNode tree = JsonMapper.shared().readTree(text);
        if (tree.path("version").asInt(0) != VERSION) {
            throw new IllegalStateException("the quota's reservations are not of version " + VERSION
                    + "; finish the upgrade, or delete their Lease");
        }
        return JsonMapper.shared().treeToValue(tree, ReservationFormat.class).reservations();
    }
}
