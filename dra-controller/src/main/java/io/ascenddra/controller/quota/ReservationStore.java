package io.ascenddra.controller.quota;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where a namespace's reservations and objects are kept. Every read is of the latest state, never of a cache. */
interface ReservationStore {
    /** {@code version} is null if none were ever written. */
    record Snapshot(@Nullable String version, List<Reservation> reservations) {}

    Snapshot read(String namespace);

    /** False if another replica has written since that version. */
    boolean write(String namespace, Snapshot snapshot);

    List<Charge> stored(String namespace, List<QuotaLimit> limits);
}
