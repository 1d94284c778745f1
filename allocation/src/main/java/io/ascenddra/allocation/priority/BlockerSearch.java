package io.ascenddra.allocation.priority;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingInt;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import com.google.common.collect.Streams;
import io.ascenddra.allocation.placement.Placement;
import io.ascenddra.allocation.request.PodInfo;
import io.ascenddra.api.device.DeviceName;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the cheapest set of one node's pods without which a waiting pod fits.
 *
 * <p>Like kube-scheduler, it removes every candidate and then puts back as many as it can, the most important first.
 * It then tries the other choices too: all of them for a few candidates, and otherwise a limited number.
 */
final class BlockerSearch {
    private static final int MOST_FOR_EXACT = 10;

    /** Choices to try in a longer list of candidates, beyond those of the first attempt. */
    private static final int MORE_STEPS = 64;

    /** Pods that leave together: a gang, or a single pod. No candidate of a higher {@code rank} is taken to save weight. */
    record Candidate(List<PodInfo> pods, int rank, long weight) {
        Instant started() {
            return Collections.min(Lists.transform(pods, PodInfo::started));
        }
    }

    /** The lowest rank, then the least weight, then the youngest. */
    record Cost(int rank, long weight, Instant oldest) implements Comparable<Cost> {
        private static final Comparator<Cost> ORDER = comparingInt(Cost::rank)
                .thenComparingLong(Cost::weight)
                .thenComparing(Cost::oldest, Comparator.reverseOrder());

        static Cost of(List<Candidate> chosen) {
            return new Cost(
                    chosen.stream().mapToInt(Candidate::rank).max().orElse(Integer.MIN_VALUE),
                    chosen.stream().mapToLong(Candidate::weight).sum(),
                    chosen.stream()
                            .map(Candidate::started)
                            .min(Comparator.naturalOrder())
                            .orElse(Instant.MAX));
        }

        @Override
        public int compareTo(Cost other) {
            return ORDER.compare(this, other);
        }
    }

    record Result(Room room, Cost cost) {}

    /** What a search is for. */
    interface Goal {
        /** If false, it is false for every larger set too. */
        boolean permits(List<PodInfo> blockers);

        /** Empty to reject a set without which the pod fits. */
        Optional<Room> room(Placement.Fits placement, List<PodInfo> blockers);
    }

    private final NodeRoom node;
    private final IntPredicate chips;
    private final Goal goal;
    private @Nullable Result best;
    private boolean exact;
    private int steps;

    /** {@code best} is from the nodes that were searched before. */
    BlockerSearch(NodeRoom node, IntPredicate chips, Goal goal, @Nullable Result best) {
        this.node = node;
        this.chips = chips;
        this.goal = goal;
        this.best = best;
    }

    /** The better of this node's result and the earlier one. */
    @Nullable
    Result run(List<Candidate> candidates) {
        List<Candidate> mostImportantFirst = candidates.stream()
                .sorted(comparingInt(Candidate::rank).reversed().thenComparing(Candidate::started))
                .toList();
        SortedSet<Integer> ranks = new TreeSet<>(Lists.transform(candidates, Candidate::rank));
        ranks.add(Integer.MIN_VALUE);
        for (int rank : ranks) {
            List<Candidate> allowed = mostImportantFirst.stream()
                    .filter(one -> one.rank() <= rank)
                    .toList();
            if ((best == null || rank <= best.cost().rank())
                    && fitWithout(allowed).isPresent()) {
                exact = allowed.size() <= MOST_FOR_EXACT;
                if (!exact) {
                    searchChipByChip(allowed);
                }
                search(allowed);
            }
        }
        return best;
    }

    /** A node can have 320 shares, but a pod for one device needs only those of one chip to leave. */
    private void searchChipByChip(List<Candidate> candidates) {
        ListMultimap<Integer, Candidate> byChip = ArrayListMultimap.create();
        candidates.forEach(candidate -> candidate.pods().stream()
                .flatMap(node::devicesOf)
                .map(DeviceName::chip)
                .distinct()
                .forEach(chip -> byChip.put(chip, candidate)));
        List<Integer> cheapestFirst = byChip.keySet().stream()
                .sorted(comparing(chip -> Cost.of(byChip.get(chip))))
                .toList();
        Set<Set<Candidate>> searched = new HashSet<>();
        for (int first : cheapestFirst) {
            Set<Candidate> removed = Sets.newIdentityHashSet();
            for (int chip : Iterables.concat(List.of(first), cheapestFirst)) {
                if (removed.addAll(byChip.get(chip)) && fitWithout(removed).isPresent()) {
                    if (searched.add(removed)) {
                        search(smallestFirst(candidates.stream().filter(removed::contains)));
                    }
                    break;
                }
            }
        }
    }

    /** Putting the small ones back first evicts the fewest. */
    private List<Candidate> smallestFirst(Stream<Candidate> candidates) {
        return candidates
                .sorted(comparing(candidate ->
                        candidate.pods().stream().mapToDouble(node::loadOf).sum()))
                .toList();
    }

    private void search(List<Candidate> candidates) {
        steps = candidates.size() + MORE_STEPS;
        decide(List.of(), candidates);
    }

    /** The pod fits without both lists. */
    private void decide(List<Candidate> chosen, List<Candidate> undecided) {
        if ((!exact && steps < 0) || !beatsBest(chosen) || !goal.permits(podsOf(chosen))) {
            return;
        }
        List<Candidate> open = undecided.stream()
                .filter(candidate -> beatsBest(with(chosen, candidate)))
                .toList();
        if (open.isEmpty()) {
            fitWithout(chosen).ifPresent(placement -> offer(chosen, placement));
        } else if (open.size() == undecided.size()
                || fitWithout(Iterables.concat(chosen, open)).isPresent()) {
            steps--;
            List<Candidate> rest = open.subList(1, open.size());
            if (fitWithout(Iterables.concat(chosen, rest)).isPresent()) {
                decide(chosen, rest);
            }
            decide(with(chosen, open.get(0)), rest);
        }
    }

    /** A goal's rejection costs far more than a step, and the next sets differ little, so it ends a limited search. */
    private void offer(List<Candidate> chosen, Placement.Fits placement) {
        goal.room(placement, podsOf(chosen))
                .ifPresentOrElse(room -> best = new Result(room, Cost.of(chosen)), () -> steps = -1);
    }

    private boolean beatsBest(List<Candidate> chosen) {
        return best == null || Cost.of(chosen).compareTo(best.cost()) < 0;
    }

    private static List<Candidate> with(List<Candidate> chosen, Candidate another) {
        return Stream.concat(chosen.stream(), Stream.of(another)).toList();
    }

    private Optional<Placement.Fits> fitWithout(Iterable<Candidate> removed) {
        return node.without(podsOf(removed), chips);
    }

    private static List<PodInfo> podsOf(Iterable<Candidate> candidates) {
        return Streams.stream(candidates)
                .flatMap(candidate -> candidate.pods().stream())
                .toList();
    }
}
