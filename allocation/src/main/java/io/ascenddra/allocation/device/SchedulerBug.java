package io.ascenddra.allocation.device;

/** The bugs of kube-scheduler's releases that matter to this driver. Only the version reveals them. */
public enum SchedulerBug {
    ALLOCATES_TWICE("(>=1.34.0 && <1.34.4) || =1.35.0"),
    PANICS_ON_SMALL_SLICES(">=1.34.0 && <1.35.0"),
    PANICS_ON_ALL("(>=1.35.0 && <1.35.6) || (>=1.36.0 && <1.36.2)"),
    SHARES_BLOCK_NOTHING(">=1.34.0 && <1.36.2"),
    SEARCHES_EXHAUSTIVELY(">=1.34.0 && <1.36.0");

    private final String releases;

    SchedulerBug(String releases) {
        this.releases = releases;
    }

    public boolean isIn(KubernetesVersion version) {
        return version.satisfies(releases);
    }
}
