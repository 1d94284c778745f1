package io.ascenddra.test.bench;

import static java.util.stream.Collectors.toMap;

import io.ascenddra.test.cluster.Cluster;
import io.ascenddra.test.cluster.Disruptions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The CPU time that programs on the node use during each repetition of some work. */
final class CpuTimes {
    private final Cluster cluster;
    private final Map<String, Samples> byProgram = new TreeMap<>();

    CpuTimes(Cluster cluster, List<String> programs) {
        this.cluster = cluster;
        programs.forEach(program -> byProgram.put(program, new Samples()));
    }

    void during(Runnable work) {
        Map<String, Duration> before = byProgram.keySet().stream().collect(toMap(program -> program, this::usedBy));
        work.run();
        byProgram.forEach((program, samples) -> samples.add(usedBy(program).minus(before.get(program))));
    }

    void print() {
        byProgram.forEach((program, samples) -> samples.print("  CPU time of " + program));
    }

    private Duration usedBy(String program) {
        String ticks = new Disruptions(cluster).sh("""
                cmdline=$(grep -slzxE '(.*/)?%s' /proc/[0-9]*/cmdline | head -1)
                read -ra stat <"${cmdline%%cmdline}stat" && echo $((stat[13] + stat[14]))""".formatted(program));
        return Duration.ofMillis(10 * Long.parseLong(ticks.strip()));
    }
}
