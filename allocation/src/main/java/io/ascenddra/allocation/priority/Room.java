package io.ascenddra.allocation.priority;

import static java.util.Comparator.comparing;

import io.ascenddra.allocation.placement.Placement;
import io.ascenddra.allocation.request.PodInfo;
import io.ascenddra.allocation.request.PodRef;
import java.util.List;

/**
 * A place for a waiting pod.
 *
 * @param blockers the pods that have to leave first, unless they are leaving already
 * @param evicts whether they are evicted, or else waited for
 * @param moves a place for each blocker, if they are moved
 */
public record Room(Waiter waiter, Placement.Fits placement, List<PodInfo> blockers, boolean evicts, List<Room> moves) {
    static Room free(Waiter waiter, Placement.Fits placement) {
        return new Room(waiter, placement, List.of(), false, List.of());
    }

    public String node() {
        return placement.after().name();
    }

    /** With the other chips of a card that splits as one, since any use of those could keep the pod out. */
    List<Integer> chips() {
        return placement.after().withTiedChips(placement.chips());
    }

    public List<PodRef> victims() {
        return evicts
                ? blockers.stream()
                        .map(PodInfo::ref)
                        .sorted(comparing(PodRef::toString))
                        .toList()
                : List.of();
    }

    /** Whether it is known when the pod starts. If not, no other pod can be planned on its chips. */
    boolean isCertain() {
        return evicts || blockers.isEmpty();
    }
}
