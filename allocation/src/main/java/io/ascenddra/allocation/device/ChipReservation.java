package io.ascenddra.allocation.device;

import com.google.common.base.Joiner;
import com.google.common.collect.Sets;
import io.ascenddra.allocation.request.PodRef;
import io.ascenddra.api.Driver;
import io.fabric8.kubernetes.api.model.Taint;
import java.time.Instant;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Chips of one node that are kept for a pod. The controller stores these, so its components' names are a stored format.
 *
 * @param group equal for the pods that have to start together; the value of {@link #TAINT} while they do
 * @param taintsNode while its pod starts, and before that if the pod needs the CPU or memory of its victims
 * @param since when it entered its phase
 * @param victims the pods that are evicted for it
 * @param controller in the phase {@code MOVING}, the UID of the object that will replace the pod
 */
public record ChipReservation(
        PodRef pod,
        String group,
        int priority,
        String node,
        List<Integer> chips,
        Phase phase,
        boolean taintsNode,
        Instant since,
        List<PodRef> victims,
        @Nullable String controller) {
    /** Kubernetes cannot make a device allocatable to one pod only, but it can do so with a node. */
    public static final String TAINT = Driver.NAME + "/starting";

    public enum Phase {
        /** For the chips' pods to end. */
        WAITING,
        PREEMPTING,
        /** Its victims are moved to other chips. */
        CONSOLIDATING,
        /** The pod is such a victim, and the chips are for its replacement. */
        MOVING,
        /** The chips have room. They are allocatable while the node has the taint that only this group tolerates. */
        STARTING
    }

    public Taint taint() {
        return new Taint("NoSchedule", TAINT, null, group);
    }

    /** What a user is told, as a sentence with no full stop. */
    public String describe() {
        return describe(Joiner.on(", ")::join);
    }

    /** The same, with the victims as {@code names} gives them. */
    public String describe(Function<List<PodRef>, String> names) {
        String verb = chips.size() == 1 ? "is" : "are";
        String place = "%s %s of %s %s reserved for "
                .formatted(chips.size() == 1 ? "chip" : "chips", Joiner.on(", ").join(chips), node, verb);
        String others = names.apply(victims);
        return place
                + switch (phase) {
                    case WAITING -> "pod %s, which waits for the pods there to end".formatted(pod);
                    case PREEMPTING -> "pod %s, which preempts %s".formatted(pod, others);
                    case CONSOLIDATING -> "pod %s, and consolidation moves %s away".formatted(pod, others);
                    case MOVING -> "the replacement of pod " + pod;
                    case STARTING -> "pod %s, which is being scheduled there".formatted(pod);
                };
    }

    static Set<Integer> withheldOn(NodeInfo node, Collection<ChipReservation> reservations) {
        Set<Integer> withheld = new HashSet<>();
        Set<Integer> released = new HashSet<>();
        for (ChipReservation reservation : reservations) {
            if (reservation.node.equals(node.name())) {
                boolean starts =
                        reservation.phase == Phase.STARTING && node.taints().contains(reservation.taint());
                (starts ? released : withheld).addAll(reservation.chips);
            }
        }
        return Set.copyOf(Sets.difference(withheld, released));
    }
}
