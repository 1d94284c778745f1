package io.ascenddra.cli.recommend;

import io.ascenddra.api.usage.Use;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The advice for one request of a workload, which is also its JSON. Sizes and use are of one device.
 *
 * @param devices how many it has; for a CronJob, on average
 * @param hours of data, for each device
 * @param recommended null if nothing can be advised
 * @param chipsFreed over all its devices; negative if it should ask for more
 */
record Recommendation(
        String namespace,
        String workload,
        String container,
        String request,
        String model,
        BigDecimal devices,
        BigDecimal hours,
        Size bought,
        Use used,
        @Nullable Size recommended,
        BigDecimal chipsFreed,
        List<String> notes) {}
