package io.ascenddra.allocation.priority;

import io.ascenddra.allocation.device.ChipReservation;
import io.ascenddra.api.RefusedException;
import java.util.List;
import java.util.Map;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.json.JsonMapper;

/** How the reservations are stored: as JSON in a ConfigMap of the driver's namespace. */
public final class ReservationsFormat {
    public static final String CONFIG_MAP = "ascend-dra-reservations";

    private static final String KEY = "reservations.json";
    private static final int VERSION = 1;
    private static final JsonMapper JSON = JsonMapper.builder()
            .enable(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES)
            .build();

    private record Stored(int version, List<ChipReservation> reservations) {}

    private ReservationsFormat() {}

    public static Map<String, String> write(List<ChipReservation> reservations) {
        return Map.of(KEY, JSON.writeValueAsString(new Stored(VERSION, reservations)));
    }

    /** Throws a {@link RefusedException} for data that no controller of this release has written. */
    public static List<ChipReservation> read(Map<String, String> data) {
        if (!data.containsKey(KEY)) {
            return List.of();
        }
        String problem;
        try {
            Stored stored = JSON.readValue(data.get(KEY), Stored.class);
            if (stored.version() == VERSION) {
                return List.copyOf(stored.reservations());
            }
            problem = "its version is " + stored.version();
        } catch (JacksonException e) {
            problem = e.getOriginalMessage();
        }
        throw new RefusedException(
                "cannot read ConfigMap %s: %s; the controller plans the reservations again and replaces it"
                        .formatted(CONFIG_MAP, problem));
    }
}
