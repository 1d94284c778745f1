package io.ascenddra.controller.steering;

import io.ascenddra.allocation.placement.Placement;
import io.ascenddra.allocation.request.PodRef;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** One change that steering made, for the log. */
public record SteeringDecision(String subject, String action, Reason reason) {
    public enum Reason {
        SHARE_PENDING,
        SHARE_ALLOCATED,
        NO_SHARE_NEEDS_IT,
        NO_DECISION_IN_FLIGHT,
        BEST_FIT,
        SCHEDULER_DID_NOT_USE_THEM,
        CARD_OR_VNPU_PENDING,
        FITS_NOWHERE
    }

    public static List<SteeringDecision> between(Steering before, Steering after) {
        List<SteeringDecision> decisions = new ArrayList<>();
        after.plan().attempts().keySet().forEach(pod -> addForPod(pod, before.plan(), after.plan(), decisions));
        if (!before.on() || !after.on()) {
            return decisions;
        }
        Stream.of(before.open(), before.closing().keySet(), after.open())
                .flatMap(Set::stream)
                .distinct()
                .filter(chip -> before.modeOf(chip) != after.modeOf(chip))
                .forEach(chip -> decisions.add(forChip(chip, after)));
        return decisions;
    }

    @Override
    public String toString() {
        return "%s: %s (%s)".formatted(subject, action, reason);
    }

    private static void addForPod(
            PodRef pod, SteeringPlan before, SteeringPlan after, List<SteeringDecision> decisions) {
        PlacementAttempt old = before.attempts().getOrDefault(pod, PlacementAttempt.FIRST);
        PlacementAttempt current = after.attempts().getOrDefault(pod, PlacementAttempt.FIRST);
        String subject = "pod " + pod;
        boolean givenUp = !current.lastGivenUp().equals(old.lastGivenUp());
        if (givenUp) {
            Reason reason = after.backoff().lasts(current.lastGivenUp())
                    ? Reason.CARD_OR_VNPU_PENDING
                    : Reason.SCHEDULER_DID_NOT_USE_THEM;
            decisions.add(new SteeringDecision(subject, "released " + old.chips(), reason));
        }
        if (!current.chips().isEmpty() && (givenUp || !current.chips().equals(old.chips()))) {
            decisions.add(new SteeringDecision(subject, "chose " + current.chips(), Reason.BEST_FIT));
        }
        Placement.Reason unfit = after.unfit().get(pod);
        if (unfit != null && unfit != before.unfit().get(pod)) {
            decisions.add(new SteeringDecision(subject, "chose no chip: " + unfit, Reason.FITS_NOWHERE));
        }
    }

    private static SteeringDecision forChip(ChipRef chip, Steering after) {
        return switch (after.modeOf(chip)) {
            case OPEN ->
                after.plan().attempts().entrySet().stream()
                        .filter(attempt -> attempt.getValue().chips().contains(chip))
                        .findFirst()
                        .map(attempt -> new SteeringDecision(
                                chip.toString(), "opened to shares for pod " + attempt.getKey(), Reason.SHARE_PENDING))
                        .orElseGet(() ->
                                new SteeringDecision(chip.toString(), "opened to shares", Reason.SHARE_ALLOCATED));
            case CLOSING -> new SteeringDecision(chip.toString(), "closing to shares", Reason.NO_SHARE_NEEDS_IT);
            case EXCLUSIVE ->
                new SteeringDecision(
                        chip.toString(), "made its card and vNPUs allocatable", Reason.NO_DECISION_IN_FLIGHT);
        };
    }
}
