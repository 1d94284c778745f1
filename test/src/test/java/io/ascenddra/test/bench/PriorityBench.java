package io.ascenddra.test.bench;

import static java.util.stream.Collectors.groupingBy;

import io.ascenddra.api.Driver;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Disruptions;
import io.ascenddra.test.cluster.FakeNodes;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import io.fabric8.kubernetes.api.model.Event;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** One trace at 95% load, with preemption and consolidation on and then off. Jobs last a minute, so pods are overdue after 10 s. */
@OnCluster(values = "test/lib/unsteered-values.yaml")
class PriorityBench {
    private static final int NODES = 20;
    private static final int CHIPS = 8 * NODES;
    private static final double SECONDS = 210;

    /** The arrivals go on until the whole-node jobs have started, but no longer than this. */
    private static final double LONGEST = 420;
    /** Later arrivals only keep up the load, so that no job that counts starts because the cluster empties. */
    private static final double COUNTED = 110;

    private static final Pattern PREEMPTED = Pattern.compile("preempted by pod \\S+/(\\S+), .* of (\\S+)");

    @Test
    void urgentAndWholeNodeJobs(Cluster cluster) throws InterruptedException {
        cluster.kubectl("apply", "--filename=deploy/examples/teams/priorities.yaml");
        try (FakeNodes nodes = FakeNodes.create(cluster, NODES)) {
            for (boolean on : List.of(true, false)) {
                new Disruptions(cluster)
                        .helmUpgrade(
                                "settings.reservation.afterSeconds=10,settings.preemption.enabled=%1$s,settings.consolidation.enabled=%1$s"
                                        .formatted(on));
                cluster.scaleController(1);
                System.out.printf(
                        "%n%d nodes, preemption and consolidation %s%n",
                        nodes.names().size(), on ? "on" : "off");
                play(Namespace.create(cluster));
            }
        }
    }

    private static void play(Namespace test) throws InterruptedException {
        Trace.kinds().forEach(kind -> test.apply(kind.claim().asTemplate(kind.name())));
        try (TimedTrace trace = new TimedTrace(test, 0.95 * CHIPS, LONGEST);
                ChipTimes chips = new ChipTimes(test, trace)) {
            trace.fill();
            while (trace.now() < SECONDS) {
                trace.advance();
                chips.sample();
                Thread.sleep(50);
            }
            System.out.printf(
                    "whole-node jobs that have not started after %.0f s: %d%n", SECONDS, waitingWholeNodeJobs(trace));
            while (trace.now() < LONGEST && waitingWholeNodeJobs(trace) > 0) {
                trace.advance();
                Thread.sleep(50);
            }
            printWaits(trace);
            System.out.printf("chips in use: %.1f%%%n", 100 * chips.inUse.getAverage() / CHIPS);
            Samples.judge("chip time lost to reservations, %", 100 * chips.idleReserved.getAverage() / CHIPS, 5);
            Samples.judge("longest wait of a card that consolidation could serve, s", chips.longestAvoidableWait, 30);
            printEvictions(test, trace);
        }
    }

    private static void printWaits(TimedTrace trace) {
        Function<Predicate<TimedTrace.Job>, Samples> waits = which -> {
            Samples samples = new Samples();
            counted(trace)
                    .filter(which)
                    .forEach(job -> samples.add(Duration.ofMillis((long)
                            (1000 * ((Double.isNaN(job.firstBound) ? trace.now() : job.firstBound) - job.created)))));
            return samples;
        };
        Samples urgent = waits.apply(job -> job.urgent);
        urgent.print("an urgent pod's creation to its binding");
        Samples.judge("median, s", urgent.median() / 1000, 2);
        Samples.judge("worst, s", urgent.worst() / 1000, 5);
        waits.apply(job -> !job.urgent).print("any other pod's");
        waits.apply(PriorityBench::isWholeNode).print("a whole-node job's, at equal priority");
        Samples.judge(
                "those that had not started after %.0f s".formatted(trace.now()),
                (double) waitingWholeNodeJobs(trace),
                0);
    }

    private static Stream<TimedTrace.Job> counted(TimedTrace trace) {
        return trace.jobs.stream().filter(job -> job.arrival >= 0 && job.arrival < COUNTED);
    }

    private static boolean isWholeNode(TimedTrace.Job job) {
        return !job.urgent && job.kind.equals(Trace.EIGHT_CARDS);
    }

    private static long waitingWholeNodeJobs(TimedTrace trace) {
        return counted(trace)
                .filter(job -> isWholeNode(job) && Double.isNaN(job.firstBound))
                .count();
    }

    private static void printEvictions(Namespace test, TimedTrace trace) {
        List<Event> events = test.cluster()
                .client()
                .v1()
                .events()
                .inNamespace(test.name())
                .withField("source", Driver.NAME)
                .list()
                .getItems();
        Function<String, List<String>> messages = reason -> events.stream()
                .filter(event -> reason.equals(event.getReason()))
                .map(Event::getMessage)
                .toList();
        Map<String, Long> outcomes = messages.apply("NpuPreempted").stream()
                .flatMap(message -> PREEMPTED.matcher(message).results())
                .map(match -> Optional.ofNullable(trace.nodes.get(match.group(1)))
                        .map(node -> node.equals(match.group(2)) ? "there" : "elsewhere")
                        .orElse("still waiting"))
                .collect(groupingBy(outcome -> outcome, TreeMap::new, Collectors.counting()));
        System.out.printf(
                "pods preempted, by where their preemptor started: %s; pods moved: %d%n",
                outcomes, messages.apply("NpuMoved").size());
        Samples.judge(
                "pods evicted for a preemptor that started elsewhere",
                (double) outcomes.getOrDefault("elsewhere", 0L),
                0);
    }
}
