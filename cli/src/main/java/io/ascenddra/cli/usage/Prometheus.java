package io.ascenddra.cli.usage;

import java.util.Map;

/** Queries the history of the metering counters. */
interface Prometheus {
    /** The highest or lowest value of each of a counter's series within the span, by its metering labels. */
    Map<Map<String, String>, Double> extreme(Extreme which, String counter, Span span);

    enum Extreme {
        MIN,
        MAX
    }
}
