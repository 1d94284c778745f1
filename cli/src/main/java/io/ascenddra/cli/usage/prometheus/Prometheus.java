package io.ascenddra.cli.usage.prometheus;

import java.time.Instant;
import java.util.Map;

/** Queries the history of the plugin's metrics. */
public interface Prometheus {
    /** The highest or lowest value after {@code from} and up to {@code to} of each series that is in no record. */
    Map<Map<String, String>, Double> extreme(Extreme which, String counter, Instant from, Instant to);

    /** When each node was last scraped, for the nodes that were scraped in the five minutes up to the time. */
    Map<String, Instant> lastScrapes(Instant time);

    enum Extreme {
        MIN,
        MAX
    }
}
