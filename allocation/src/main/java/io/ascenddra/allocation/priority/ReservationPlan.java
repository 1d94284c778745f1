package io.ascenddra.allocation.priority;

import io.ascenddra.allocation.device.ChipReservation;
import io.ascenddra.allocation.request.PodRef;
import java.util.List;
import java.util.Map;

/**
 * The reservations that should exist now.
 *
 * @param evicting those whose victims are to be evicted, once their chips are withheld
 * @param abandoned those that had room, but whose pod the scheduler did not bind in time
 * @param failures the pods that could not be planned for, which affects no other pod
 * @param unfinished whether some pods were left for the next plan
 */
public record ReservationPlan(
        List<ChipReservation> reservations,
        List<ChipReservation> evicting,
        List<ChipReservation> abandoned,
        Map<PodRef, RuntimeException> failures,
        boolean unfinished) {}
