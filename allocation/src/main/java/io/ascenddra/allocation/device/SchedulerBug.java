package io.ascenddra.allocation.device;

/** The bugs of kube-scheduler's releases that matter to this driver. Only the version reveals them. */
public enum SchedulerBug {
    ALLOCATES_TWICE("(>=1.34.0 && <1.34.4) || =1.35.0"),
    ALLOCATES_TWICE_AFTER_FAILED_BINDING(">=1.37.0 && <1.38.0"),
    PANICS_ON_SMALL_SLICES(">=1.34.0 && <1.35.0"),
    PANICS_ON_ALL("(>=1.35.0 && <1.35.6) || (>=1.36.0 && <1.36.2)"),
    SHARES_BLOCK_NOTHING(">=1.34.0 && <1.36.2"),
    KEEPS_REJECTED_COUNTERS(">=1.34.0 && <1.36.3"),
    SEARCHES_EXHAUSTIVELY(">=1.34.0 && <1.36.0"),
    IGNORES_SLICE_ORDER(">=1.34.0 && <1.36.0"),
    REPEATS_DISTINCT_VALUES(">=1.34.0 && <1.37.0"),
    CRASHES_ON_HUGE_COUNTS("(>=1.34.0 && <1.35.9) || (>=1.36.0 && <1.36.5) || =1.37.0"),
    SLOWS_WITH_EACH_SHARE(">=1.36.2 && <1.38.0"),
    CRASHES_ON_TAINT_RULES(">=1.35.0 && <1.36.3");

    private final String releases;

    SchedulerBug(String releases) {
        this.releases = releases;
    }

    public boolean isIn(KubernetesVersion version) {
        return version.satisfies(releases);
    }
}
