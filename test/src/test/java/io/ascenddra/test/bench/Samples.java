package io.ascenddra.test.bench;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Repeated measurements of one time. */
final class Samples {
    private final List<Double> millis = new ArrayList<>();

    interface Work {
        void run() throws Exception;
    }

    void add(Duration time) {
        millis.add(time.toNanos() / 1e6);
    }

    void time(Work work) throws Exception {
        long start = System.nanoTime();
        work.run();
        add(Duration.ofNanos(System.nanoTime() - start));
    }

    double median() {
        return millis.stream().sorted().toList().get(millis.size() / 2);
    }

    double worst() {
        return Collections.max(millis);
    }

    void print(String what) {
        System.out.printf("%-56s median %9.2f ms, worst %9.2f ms, of %d%n", what, median(), worst(), millis.size());
    }

    static void judge(String what, double figure, double target) {
        System.out.printf("  => %s: %.2f against %s, %s%n", what, figure, target, figure <= target ? "met" : "MISSED");
    }
}
