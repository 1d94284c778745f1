package io.ascenddra.cli.recommend;

import static java.util.stream.Collectors.joining;

import io.ascenddra.api.usage.Metering;
import java.time.Duration;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import tools.jackson.databind.json.JsonMapper;

/**
 * The PromQL for the time up to a query's own. Prometheus joins the pods that have one {@linkplain Workloads stem}, so an
 * answer grows with the workloads, not with their replicas and restarts.
 *
 * @param selector label matchers, or nothing
 * @param byNode whether sums are kept apart by node. Several servers may be replicas or shards, and only that tells which
 * @param window zero for the query's time alone
 */
record UsageQueries(String selector, Optional<String> namespace, boolean byNode, Duration window) {
    // The answers' labels. They are new ones, since a query fails if rewriting a label makes two series equal.
    static final String NAMESPACE = "its_namespace";
    static final String STEM = "its_pod";
    static final String CONTAINER = "its_container";

    private static final String WORKLOAD = NAMESPACE + ", " + STEM;
    private static final String REQUEST = WORKLOAD + ", " + CONTAINER + ", request, model";
    private static final String SIZE = REQUEST + ", type, policy";
    private static final String DEVICE = "node, model, claim, request, device, namespace, pod, container,"
            + " exported_namespace, exported_pod, exported_container, " + Metering.TENANT;
    /** Prime, so that the steps do not keep missing a CronJob that runs on the minute. */
    private static final long LONGEST_STEP_SECONDS = 293;

    UsageQueries over(Duration other) {
        return new UsageQueries(selector, namespace, byNode, other);
    }

    /** It keeps the labels that tell clusters apart. */
    String anyChips() {
        return "group without (node, instance, chip, uuid, pci_bus_id, pod) (%s)".formatted(chips());
    }

    /** The chips of one model can differ in memory, and the advice must fit the smallest that the request ran on. */
    String chipMemory() {
        return grouped(
                "min",
                REQUEST,
                "cores_bought",
                series -> "(0 * %s + on (node, chip) group_left () max by (node, chip) (%s))"
                        .formatted(highest(series), chips()));
    }

    private String chips() {
        return highest("ascend_dra_chip_memory_allocatable_bytes{" + selector + "}");
    }

    String coresBought() {
        return grouped("max", SIZE, "cores_bought", this::highest);
    }

    String memoryBought() {
        return grouped("max", SIZE, "memory_bought_bytes", this::highest);
    }

    String coresUsed() {
        return grouped("max", REQUEST, "cores_used", series -> "quantile_over_time(0.95, " + range(series) + ")");
    }

    /** Of the whole hours that end in the window. A percentile alone misses a workload that is busy an hour a day. */
    String coresInBusiestHour() {
        return grouped(
                "max",
                REQUEST,
                "cores_used",
                series -> "max_over_time((avg_over_time(%s[1h]) and %1$s and %1$s offset 1h)[%ds:10m])"
                        .formatted(series, window.toSeconds()));
    }

    String memoryUsed() {
        return grouped("max", REQUEST, "memory_used_bytes", this::highest);
    }

    String refusals() {
        return grouped("group", WORKLOAD, "last_refusal_timestamp_seconds", this::highest);
    }

    String throttledSeconds() {
        return summed("throttled_seconds_total", series -> "increase(" + range(series) + ")");
    }

    String devices() {
        return summed("cores_bought", UsageQueries::eachDevice);
    }

    String coresHeld() {
        return summed("cores_bought", UsageQueries::ofEachDevice);
    }

    String memoryHeld() {
        return summed("memory_bought_bytes", UsageQueries::ofEachDevice);
    }

    String deviceSeconds() {
        return summed("cores_bought", series -> secondsWith(eachDevice(series)));
    }

    /** The time for which a stem had any device. */
    String runningSeconds() {
        return secondsWith(grouped("group", REQUEST, "cores_bought", series -> series));
    }

    private String secondsWith(String query) {
        long step = Math.min(LONGEST_STEP_SECONDS, Math.max(1, window.toSeconds() / 100));
        return "%d * count_over_time((%s)[%ds:%1$ds])".formatted(step, query, window.toSeconds());
    }

    private static String ofEachDevice(String series) {
        return "max by (%s) (%s)".formatted(DEVICE, series);
    }

    /** One series, although two plugin pods or two replicas of Prometheus may report the device. */
    private static String eachDevice(String series) {
        return "group by (%s) (%s)".formatted(DEVICE, series);
    }

    private String summed(String metric, UnaryOperator<String> function) {
        return grouped("sum", byNode ? REQUEST + ", node" : REQUEST, metric, function);
    }

    private String grouped(String aggregation, String labels, String metric, UnaryOperator<String> function) {
        UnaryOperator<String> matching = matchers ->
                function.apply("ascend_dra_claim_%s{type!=\"spare\",%s%s}".formatted(metric, matchers, selector));
        // The series of the first release have only the label namespace, which the scrape may have renamed.
        String query = namespace
                .map(name -> JsonMapper.shared().writeValueAsString(name))
                .map(name -> Stream.of(
                                "%s=%s,",
                                "%s=\"\",exported_namespace=%s,", "%s=\"\",exported_namespace=\"\",namespace=%s,")
                        .map(matchers -> matching.apply(matchers.formatted(Metering.TENANT, name)))
                        .collect(joining(" or ")))
                .orElseGet(() -> matching.apply(""));
        // Prometheus renames these if the scrape does not set honorLabels.
        for (String label : new String[] {"namespace", "pod", "container"}) {
            query = replace(replace(query, "its_" + label, label, "(.+)"), "its_" + label, "exported_" + label, "(.+)");
        }
        query = replace(query, NAMESPACE, Metering.TENANT, "(.+)");
        return "%s by (%s) (%s)".formatted(aggregation, labels, replace(query, STEM, STEM, Workloads.GENERATED));
    }

    private static String replace(String query, String label, String source, String pattern) {
        return "label_replace(%s, \"%s\", \"$1\", \"%s\", \"%s\")".formatted(query, label, source, pattern);
    }

    private String highest(String series) {
        return window.isZero() ? series : "max_over_time(" + range(series) + ")";
    }

    private String range(String series) {
        return series + "[" + window.toSeconds() + "s]";
    }
}
