package io.ascenddra.test.bench;

import io.ascenddra.test.cluster.Claim;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/**
 * A seeded sequence of arrivals and departures that keeps a cluster of 910B4 chips at a constant load. It does not
 * depend on what is admitted, so every scheduler gets the same jobs in the same order.
 */
record Trace(List<Step> steps, int warmUp) {
    static final Kind EIGHT_CARDS = new Kind("eight-cards", Claim.cards(8), 8, 8, 3);

    private static final long SEED = 6;
    private static final double CHIP_GIB = 28;

    /** {@code cores} and {@code memory} are in chips; {@code weight} is how many of a hundred jobs are of this kind. */
    record Kind(String name, Claim claim, double cores, double memory, int weight) {
        double load() {
            return Math.max(cores, memory);
        }
    }

    record Job(String name, Kind kind) {}

    record Step(Job job, boolean arrives) {}

    static List<Kind> kinds() {
        return List.of(
                share(10, 2, 15),
                share(20, 6, 15),
                share(30, 8, 12),
                share(50, 14, 8),
                new Kind("quarter", Claim.vnpu("vir05_1c_8g"), 0.25, 0.25, 12),
                new Kind("half", Claim.vnpu("vir10_3c_16g"), 0.5, 0.5, 8),
                new Kind("one-card", Claim.cards(1), 1, 1, 15),
                new Kind("two-cards", Claim.cards(2), 2, 2, 8),
                new Kind("four-cards", Claim.cards(4), 4, 4, 4),
                EIGHT_CARDS);
    }

    /** Each kind as often as its weight says. */
    static List<Kind> urn() {
        return kinds().stream()
                .flatMap(kind -> Collections.nCopies(kind.weight(), kind).stream())
                .toList();
    }

    /** Random jobs leave whenever the next arrival would exceed the load. The warm-up ends at the first departure. */
    static Trace of(double chipsOfLoad, int arrivals) {
        Random random = new Random(SEED);
        List<Kind> urn = urn();
        List<Job> running = new ArrayList<>();
        List<Step> steps = new ArrayList<>();
        int warmUp = 0;
        for (int i = 0; i < arrivals; i++) {
            Job job = new Job("job-" + i, urn.get(random.nextInt(urn.size())));
            while (running.stream().mapToDouble(other -> other.kind().load()).sum()
                            + job.kind().load()
                    > chipsOfLoad) {
                warmUp = warmUp == 0 ? steps.size() : warmUp;
                steps.add(new Step(running.remove(random.nextInt(running.size())), false));
            }
            running.add(job);
            steps.add(new Step(job, true));
        }
        return new Trace(steps, warmUp);
    }

    /** A lower bound on the chips that the jobs need, as if every job could be divided freely. */
    static double fewestChips(Collection<Job> jobs) {
        return Math.ceil(Math.max(
                jobs.stream().mapToDouble(job -> job.kind().cores()).sum(),
                jobs.stream().mapToDouble(job -> job.kind().memory()).sum()));
    }

    private static Kind share(int cores, int gib, int weight) {
        return new Kind(
                "share-" + cores,
                Claim.share("cores: %d, memory: %dGi".formatted(cores, gib)),
                cores / 100.0,
                gib / CHIP_GIB,
                weight);
    }
}
