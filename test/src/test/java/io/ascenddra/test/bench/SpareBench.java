package io.ascenddra.test.bench;

import static io.ascenddra.test.cluster.Cluster.eventually;

import com.google.common.util.concurrent.Uninterruptibles;
import io.ascenddra.test.cluster.BurnEvents;
import io.ascenddra.test.cluster.Claim;
import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Disruptions;
import io.ascenddra.test.cluster.Namespace;
import io.ascenddra.test.cluster.OnCluster;
import io.ascenddra.test.cluster.Pods;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * Services buy all of a node's memory, and use 30% of it and of the chips' time. The same services run first alone, and
 * then beside an endless queue of batch jobs on spare capacity.
 */
@OnCluster(chips = "2x910B4")
class SpareBench {
    private static final List<String> SERVICES = List.of("serve-0", "serve-1");
    private static final int GRACE_SECONDS = 5;
    private static final int BORROWER_LAUNCH_MICROS = 1000;
    private static final Duration PEAK_PERIOD = Duration.ofSeconds(100);
    private static final int PEAKS = 3;
    private static final int CARD_PODS = 5;
    private static final String SPARE = "deviceClassName: ascend-spare, capacity: {requests: {memory: 5Gi}}";
    private static final String BATCH = "npu-burn --alloc 4Gi --progress --kernel-us " + BORROWER_LAUNCH_MICROS;

    /** With 8Gi of a service in use, three borrowers fit on its chip. Its peak of 8Gi more leaves room for two. */
    private static String service(int chip) {
        return Claim.exactly("deviceClassName: ascend-share, capacity: {requests: {cores: 100, memory: 28Gi}}, "
                        + Claim.where("npu.index == " + chip))
                .withIdlePods(SERVICES.get(chip))
                // As a real service does. Otherwise the start of each batch pod takes its CPU time.
                .replace("resources: {", "resources: {requests: {cpu: 700m}, ")
                .replace(
                        Pods.IDLE,
                        "exec npu-burn --alloc 8Gi --seconds 0 --forever --duty 30 --request-kernels 10 --kernel-us 1000 --peak 8Gi --peak-seconds 3 --seed "
                                + (chip + 1));
    }

    private static String queue() {
        String pod = Pods.idle("batch", "resourceClaimTemplateName: batch")
                .replace(Pods.IDLE, "exec " + BATCH + " --seconds 40 --save-seconds 1");
        return Claim.exactly(SPARE).asTemplate("batch") + """
                ---
                apiVersion: batch/v1
                kind: Job
                metadata: {name: batch}
                spec:
                  parallelism: 8
                  completions: 100000
                  podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}
                  template:
                """
                + pod.substring(pod.indexOf("spec:")).indent(4);
    }

    @Test
    void servicesBesideBatchJobs(Cluster cluster, Namespace test) {
        try (LendingTrace trace = new LendingTrace(test)) {
            test.apply(service(0), service(1));
            test.awaitRunning(SERVICES.toArray(String[]::new));
            eventually().until(() -> cluster.offered("spare").size() == SERVICES.size());
            LendingTrace.Span alone = trace.during(() -> peaks(test, 1, () -> {}));
            eventually()
                    .until(() -> cluster.report().spare().stream()
                            .allMatch(offer -> offer.memory().count() >= 15L << 30));

            test.apply(queue());
            eventually().until(() -> test.podsIn("Running").size() == 8);
            LendingTrace.Span lending = trace.during(() -> peaks(test, PEAKS, () -> {}));
            LendingTrace.Span killed =
                    trace.during(() -> peaks(test, 1, () -> new Disruptions(cluster).kill("kubelet-plugin")));
            report(alone, lending, killed);
            System.out.printf(
                    "the Job's failed pods: %s%n",
                    test.kubectl("get", "job", "batch", "--output=jsonpath={.status.failed}"));
        } finally {
            test.kubectl("delete", "job", "batch", "--cascade=foreground", "--ignore-not-found");
        }
    }

    /** Each service has one peak in each period, after a fifth of it. */
    private static void peaks(Namespace test, int periods, Runnable beforePeak) {
        for (int period = 0; period < periods; period++) {
            Uninterruptibles.sleepUninterruptibly(PEAK_PERIOD.dividedBy(5));
            beforePeak.run();
            SERVICES.forEach(service -> test.sh(service, "kill -USR1 1").succeeded());
            Uninterruptibles.sleepUninterruptibly(PEAK_PERIOD.dividedBy(5).multipliedBy(4));
        }
    }

    private static void report(LendingTrace.Span alone, LendingTrace.Span lending, LendingTrace.Span killed) {
        double busy = lending.busyPercent(SERVICES.size());
        System.out.printf(
                "chips busy: %.1f%% without lending (baseline), %.1f%% with it, %.1f%% with the plugin killed%n",
                alone.busyPercent(SERVICES.size()), busy, killed.busyPercent(SERVICES.size()));
        Samples.judge("idle percent", 100 - busy, 15);
        System.out.printf(
                "owners' peaks: %d with lending, %d with the plugin killed; borrowers recalled: %d and %d%n",
                lending.events("peak").size(),
                killed.events("peak").size(),
                lending.events("sigterm").size(),
                killed.events("sigterm").size());
        Samples.judge("failed allocations", lending.failedAllocations() + killed.failedAllocations(), 0);
        double before = alone.p99Millis();
        System.out.printf(
                "p99 of a request: %.2f ms without lending (baseline), %.2f ms with it between recalls, %.2f ms with them%n",
                before, lending.p99MillisBetweenRecalls(), lending.p99Millis());
        Samples.judge(
                "p99 in ms",
                lending.p99MillisBetweenRecalls(),
                Math.round(110 * before + BORROWER_LAUNCH_MICROS / 10.0) / 100.0);
        Samples waits = new Samples();
        List.of(lending, killed).forEach(span -> span.waitsBeyondExit().forEach(waits::add));
        waits.print("an owner's wait beyond the borrower's exit");
        Samples.judge("worst in ms", waits.worst(), 200);
        System.out.printf(
                "slice writes: %d that shrank an offer, %d others, in %.0f s%n",
                lending.sliceWrites(true), lending.sliceWrites(false), lending.seconds());
        Samples.judge("other writes a minute", 60 * lending.sliceWrites(false) / lending.seconds(), 1);
    }

    /** The borrowers ignore SIGTERM, so the card waits for the whole grace period. */
    @Test
    void aCardPodOnAChipWithBorrowers(Namespace test) {
        Samples idle = new Samples();
        Samples lent = new Samples();
        String onChip = ", " + Claim.where("npu.index == 0");
        test.apply(
                Claim.exactly("deviceClassName: ascend-npu" + onChip).asTemplate("card"),
                Claim.exactly(SPARE + onChip).asTemplate("deaf"));
        try (PodTimes times = new PodTimes(test)) {
            for (int round = 0; round < CARD_PODS; round++) {
                idle.add(startCard(test, times, "idle-" + round));
                for (String pod : List.of("deaf-a-" + round, "deaf-b-" + round)) {
                    test.apply(Pods.idle(pod, "resourceClaimTemplateName: deaf")
                            .replace(Pods.IDLE, "exec " + BATCH + " --seconds 600 --ignore-term"));
                    test.awaitRunning(pod);
                    eventually()
                            .until(() -> !BurnEvents.in(test.kubectl("logs", pod), "progress")
                                    .isEmpty());
                }
                lent.add(startCard(test, times, "lent-" + round));
            }
        }
        idle.print("card pod created to Running: an idle chip (baseline)");
        lent.print("a chip with two borrowers that ignore SIGTERM");
        Samples.judge(
                "added seconds, worst less the baseline's median",
                (lent.worst() - idle.median()) / 1000,
                GRACE_SECONDS + 2);
    }

    private static Duration startCard(Namespace test, PodTimes times, String pod) {
        test.apply(Pods.idle(pod, "resourceClaimTemplateName: card"));
        Duration time = times.await(pod, "Running");
        test.delete(pod);
        return time;
    }
}
