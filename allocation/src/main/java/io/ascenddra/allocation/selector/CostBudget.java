package io.ascenddra.allocation.selector;

import io.ascenddra.api.RefusedException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/**
 * Limits the work that one object may cause in one decision, on one thread. A unit is about one CEL operation. The time
 * limit is in CPU time, so that a busy machine does not get an ordinary claim refused.
 */
public final class CostBudget {
    private static final long UNITS = 1_000_000;
    private static final Duration CPU_TIME = Duration.ofSeconds(3);
    private static final long UNITS_BETWEEN_TIME_CHECKS = 256;
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

    private final long units;
    private final LongSupplier cpuNanos;
    private final long deadline;
    private long spent;
    private boolean late;

    public CostBudget() {
        this(UNITS);
    }

    public CostBudget(long units) {
        this(units, THREADS::getCurrentThreadCpuTime);
    }

    CostBudget(long units, LongSupplier cpuNanos) {
        this(units, cpuNanos, cpuNanos.getAsLong() + CPU_TIME.toNanos());
    }

    private CostBudget(long units, LongSupplier cpuNanos, long deadline) {
        this.units = units;
        this.cpuNanos = cpuNanos;
        this.deadline = deadline;
    }

    /** For many decisions on this thread that have one time limit between them. */
    public static Supplier<CostBudget> sharingTime() {
        return sharingTime(THREADS::getCurrentThreadCpuTime);
    }

    static Supplier<CostBudget> sharingTime(LongSupplier cpuNanos) {
        long deadline = cpuNanos.getAsLong() + CPU_TIME.toNanos();
        return () -> {
            CostBudget budget = new CostBudget(UNITS, cpuNanos, deadline);
            budget.late = cpuNanos.getAsLong() > deadline;
            return budget;
        };
    }

    /** Has no time limit, for a process that has only just started and is still loading classes. */
    public static CostBudget untimed() {
        return new CostBudget(UNITS, () -> 0);
    }

    /** Throws a {@link RefusedException} once the budget is used up, and at every later call. */
    public void spend(long cost) {
        if ((spent + cost) / UNITS_BETWEEN_TIME_CHECKS != spent / UNITS_BETWEEN_TIME_CHECKS) {
            late = cpuNanos.getAsLong() > deadline;
        }
        spent += cost;
        if (late || spent > units) {
            throw new RefusedException(
                    "matching its requests to devices takes more than %d steps or %d s; use fewer or simpler selectors, alternatives and constraints"
                            .formatted(units, CPU_TIME.toSeconds()));
        }
    }

    public long spent() {
        return spent;
    }
}
