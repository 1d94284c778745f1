package io.ascenddra.controller.cluster;

/**
 * The faults of a release's scheduler that no write can reveal.
 *
 * @param sharesBlockNothing it gives out the card of a chip whose share is allocated
 * @param panicsOnAll it panics on {@code allocationMode: All} over devices that have counters
 */
record SchedulerFaults(boolean sharesBlockNothing, boolean panicsOnAll) {
    /** The version is like {@code v1.35.2-eks-1}. */
    static SchedulerFaults of(String version) {
        return new SchedulerFaults(
                version.matches("v1\\.(3[45]\\.\\d+|36\\.[01])(\\D.*)?"),
                version.matches("v1\\.(35\\.[0-5]|36\\.[01])(\\D.*)?"));
    }
}
