package io.ascenddra.allocation.device;

/** The faults of kube-scheduler's releases that matter to this driver. No write can reveal them, only the version. */
public enum SchedulerBug {
    ALLOCATES_TWICE("1\\.(34\\.[0-3]|35\\.0)"),
    PANICS_ON_SMALL_SLICES("1\\.34\\.\\d+"),
    PANICS_ON_ALL("1\\.(35\\.[0-5]|36\\.[01])"),
    SHARES_BLOCK_NOTHING("1\\.(3[45]\\.\\d+|36\\.[01])"),
    SEARCHES_EXHAUSTIVELY("1\\.3[45]\\.\\d+");

    private final String releases;

    SchedulerBug(String releases) {
        this.releases = releases;
    }

    /** The version is like {@code v1.35.2-eks-1}. */
    public boolean isIn(String version) {
        return version.matches("v" + releases + "(\\D.*)?");
    }
}
