package io.ascenddra.api.usage;

import java.time.Duration;
import java.util.List;

/** The counters that the plugin writes and {@code kubectl npu usage --import} reads. */
public final class Metering {
    public static final String CORE_SECONDS = "ascend_dra_reserved_core_seconds_total";
    public static final String GIB_SECONDS = "ascend_dra_reserved_memory_gib_seconds_total";

    /**
     * {@code since} is when the series began, in Unix seconds. A counter that restarts from 0 is therefore a new
     * series.
     */
    public static final List<String> LABELS = List.of("node", "namespace", "class", "model", "policy", "since");

    /** Repeats {@code namespace}, which a Prometheus that enforces its own namespace label overwrites. */
    public static final String TENANT = "tenant_namespace";

    /** {@code true} on a series whose usage is also in the cluster's records, and so must never be imported. */
    public static final String RECORDED = "recorded";

    /** How long a series is exported after its last claim ends, so that Prometheus can scrape it after an outage. */
    public static final Duration KEPT = Duration.ofDays(2);

    private Metering() {}
}
