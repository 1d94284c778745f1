package io.ascenddra.cli.recommend;

/** What makes a set of pods. The kind is written as kubectl takes it, such as {@code deployment}. */
record Workload(String namespace, String kind, String name) {
    static final String DEPLOYMENT = "deployment";
    static final String STATEFUL_SET = "statefulset";
    static final String DAEMON_SET = "daemonset";
    static final String JOB = "job";
    static final String CRON_JOB = "cronjob";

    /** Whether its pods' names differ by an index, so that pods of different stems run at the same time. */
    boolean isIndexed() {
        return kind.equals(STATEFUL_SET) || kind.equals(JOB);
    }

    @Override
    public String toString() {
        return kind + "/" + name;
    }
}
