package io.ascenddra.test.bench;

import static java.util.stream.Collectors.toSet;

import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.FakeNodes;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import io.ascenddra.test.cluster.Placements;
import io.ascenddra.test.cluster.ScoringScheduler;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Submits one trace to the real kube-scheduler, with and without the controller's scores. It measures packing, not
 * time.
 */
@OnCluster(values = "test/lib/unsteered-values.yaml")
class PackingBench {
    private static final int NODES = 20;
    private static final int CHIPS = 8 * NODES;
    private static final double LOAD = 0.8;
    private static final int ARRIVALS = 600;
    private static final double TARGET = 1.03;

    private record Sample(double chipsInUse, double fewestChips, double nodesInUse) {}

    private record Outcome(List<Sample> samples, List<Trace.Job> admitted, List<Trace.Job> offered) {
        double mean(ToDoubleFunction<Sample> figure) {
            return samples.stream().mapToDouble(figure).average().orElseThrow();
        }

        double overMinimum() {
            return mean(Sample::chipsInUse) / mean(Sample::fewestChips);
        }

        String admitted(Predicate<Trace.Job> counted) {
            return admitted.stream().filter(counted).count() + " of "
                    + offered.stream().filter(counted).count();
        }
    }

    @Test
    void mixedArrivalsAndDepartures(Cluster cluster, Namespace test) throws IOException {
        Trace trace = Trace.of(LOAD * CHIPS, ARRIVALS);
        Trace.kinds().forEach(kind -> test.apply(kind.claim().asTemplate(kind.name())));
        try (ScoringScheduler scheduler = new ScoringScheduler(cluster);
                FakeNodes nodes = FakeNodes.create(cluster, NODES)) {
            Outcome plain = play(trace, new Placements(test));
            Outcome scored = play(trace, scheduler.in(test));

            System.out.printf(
                    "%n%d arrivals at %.0f%% load on %d nodes of 8x910B4; means after the warm-up%n",
                    ARRIVALS, 100 * LOAD, nodes.names().size());
            BiConsumer<String, Function<Outcome, String>> row = (name, figure) ->
                    System.out.printf("%-32s %12s %12s%n", name, figure.apply(plain), figure.apply(scored));
            row.accept("", outcome -> outcome.equals(plain) ? "no scoring" : "scoring");
            row.accept("chips in use", outcome -> "%.1f".formatted(outcome.mean(Sample::chipsInUse)));
            row.accept("arithmetic minimum", outcome -> "%.1f".formatted(outcome.mean(Sample::fewestChips)));
            row.accept("over the minimum", outcome -> "%.1f%%".formatted(100 * (outcome.overMinimum() - 1)));
            row.accept("chips left whole", outcome -> "%.1f".formatted(CHIPS - outcome.mean(Sample::chipsInUse)));
            row.accept("nodes left whole", outcome -> "%.1f".formatted(NODES - outcome.mean(Sample::nodesInUse)));
            row.accept(
                    "8-card jobs admitted",
                    outcome -> outcome.admitted(job -> job.kind().equals(Trace.EIGHT_CARDS)));
            row.accept("all jobs admitted", outcome -> outcome.admitted(job -> true));
            System.out.printf(
                    "target, within 3%% of the minimum: %s%n%n", scored.overMinimum() <= TARGET ? "met" : "MISSED");
        }
    }

    private static Outcome play(Trace trace, Placements pods) {
        Outcome outcome = new Outcome(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        Map<Trace.Job, Set<String>> chips = new HashMap<>();
        for (int i = 0; i < trace.steps().size(); i++) {
            Trace.Job job = trace.steps().get(i).job();
            if (!trace.steps().get(i).arrives()) {
                if (chips.remove(job) != null) {
                    pods.remove(job.name());
                }
                continue;
            }
            if (isAdmitted(job, pods)) {
                chips.put(
                        job,
                        pods.devicesOf(job.name()).stream()
                                .map(device -> device.replaceAll("/[a-z]+-(\\d+).*", "/$1"))
                                .collect(toSet()));
            }
            if (i >= trace.warmUp()) {
                Set<String> inUse = chips.values().stream().flatMap(Set::stream).collect(toSet());
                long nodes = inUse.stream()
                        .map(chip -> chip.split("/", -1)[0])
                        .distinct()
                        .count();
                outcome.samples().add(new Sample(inUse.size(), Trace.fewestChips(chips.keySet()), (double) nodes));
                outcome.offered().add(job);
                Stream.of(job).filter(chips::containsKey).forEach(outcome.admitted()::add);
            }
        }
        pods.clear();
        return outcome;
    }

    /** An unschedulable job is dropped. */
    private static boolean isAdmitted(Trace.Job job, Placements pods) {
        pods.submit(job.name(), job.kind().name(), Map.of());
        if (pods.isPlaceable(job.name())) {
            return true;
        }
        pods.remove(job.name());
        return false;
    }
}
