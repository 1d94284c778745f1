package io.ascenddra.controller.quota;

import java.time.Duration;
import java.time.Instant;

/** A charge that was admitted, and has not been seen stored. */
record Reservation(Charge charge, Instant until) {
    /** The API server gives up on a create after 34 s. The rest allows for replicas whose clocks differ. */
    static final Duration LIFE = Duration.ofSeconds(45);
}
