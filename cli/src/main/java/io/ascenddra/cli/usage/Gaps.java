package io.ascenddra.cli.usage;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import com.google.common.base.Suppliers;
import io.ascenddra.api.billing.DailyUsage;
import io.ascenddra.api.billing.DayRecord;
import io.ascenddra.api.billing.Gap;
import io.ascenddra.api.billing.MeteredNode;
import io.ascenddra.api.billing.NodeUsage;
import io.ascenddra.api.settings.Billing;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Finds the times of a period for which the records may lack usage, and explains them. */
final class Gaps {
    /** A plugin writes once a minute, and has two records to write after midnight. */
    private static final Duration USUAL_DELAY = Duration.ofMinutes(5);

    private static final int NODES_NAMED = 3;

    private final Period period;
    private final Billing billing;
    private final Instant now;
    private final List<Gap> stored = new ArrayList<>();
    private final List<Gap> unreported = new ArrayList<>();
    private final Set<String> reporting = new HashSet<>();
    private final Map<LocalDate, Set<String>> imported = new HashMap<>();

    Gaps(Period period, Billing billing, Instant now) {
        this.period = period;
        this.billing = billing;
        this.now = now;
    }

    void add(DayRecord usage) {
        stored.addAll(usage.gaps());
        if (usage instanceof DailyUsage daily && !daily.importedNodes().isEmpty()) {
            imported.put(daily.day(), Set.copyOf(daily.importedNodes()));
        }
        if (usage instanceof NodeUsage node && node.open()) {
            reporting.add(node.node());
        }
        // A bill up to now always lacks the last minute. One for a fixed period must not change when it is run again.
        Instant needed = period.to().time().equals(now)
                ? now.minus(USUAL_DELAY)
                : period.to().time();
        if (usage instanceof NodeUsage node
                && node.countedUntil() != null
                && node.countedUntil() < needed.toEpochMilli()) {
            unreported.add(new Gap(Gap.Cause.NOT_REPORTED, node.node(), "", node.countedUntil(), now.toEpochMilli()));
        }
    }

    /** Whole, whether they have been imported or not. */
    List<Gap> beforeRecords() {
        return stored.stream()
                .filter(gap -> gap.cause() == Gap.Cause.BEFORE_RECORDS)
                .toList();
    }

    List<String> warnings(Optional<String> namespace, List<MeteredNode> nodes, BillingSource source) {
        return Stream.concat(stored.stream(), notReported(nodes, source))
                .filter(gap -> gap.namespace().isEmpty()
                        || namespace.map(gap.namespace()::equals).orElse(true))
                .flatMap(gap ->
                        gap
                                .within(
                                        period.from().time().toEpochMilli(),
                                        period.to().time().toEpochMilli())
                                .stream())
                .flatMap(this::notImported)
                .collect(groupingBy(Gap::cause, TreeMap::new, toList()))
                .values()
                .stream()
                .flatMap(gaps -> overlapping(gaps).stream())
                .map(Gaps::describe)
                .toList();
    }

    /** A node that has been deleted has nothing more to report. One that is unreachable may be running its pods. */
    private Stream<Gap> notReported(List<MeteredNode> nodes, BillingSource source) {
        Set<String> names = nodes.stream().map(MeteredNode::name).collect(toSet());
        Supplier<Set<String>> oldClaims = Suppliers.memoize(() -> oldClaims(source));
        Stream<Gap> neverReported = nodes.stream()
                .filter(node -> !reporting.contains(node.name())
                        && node.claims().stream()
                                .anyMatch(uid -> oldClaims.get().contains(uid)))
                .map(node -> new Gap(Gap.Cause.NOT_REPORTED, node.name(), "", node.since(), now.toEpochMilli()));
        return Stream.concat(unreported.stream().filter(gap -> names.contains(gap.node())), neverReported);
    }

    /** The UIDs of those in use that a plugin has had time to report. */
    private Set<String> oldClaims(BillingSource source) {
        return source.claims().stream()
                .filter(claim -> claim.getStatus() != null
                        && !claim.getStatus().getReservedFor().isEmpty())
                .filter(claim -> createdAt(claim).isBefore(now.minus(USUAL_DELAY)))
                .map(claim -> claim.getMetadata().getUid())
                .collect(toSet());
    }

    private static Instant createdAt(HasMetadata object) {
        return Instant.parse(object.getMetadata().getCreationTimestamp());
    }

    private Stream<Gap> notImported(Gap gap) {
        if (gap.cause() != Gap.Cause.BEFORE_RECORDS) {
            return Stream.of(gap);
        }
        return billing.daysOf(gap.from(), gap.to())
                .filter(day -> !imported.getOrDefault(day, Set.of()).contains(gap.node()))
                .flatMap(day -> gap.within(billing.startMillis(day), billing.startMillis(day.plusDays(1))).stream());
    }

    /** Groups the gaps that overlap or touch, so that each group is one stretch of time. */
    private static List<List<Gap>> overlapping(List<Gap> gaps) {
        List<List<Gap>> groups = new ArrayList<>();
        long end = Long.MIN_VALUE;
        for (Gap gap : gaps.stream().sorted(comparingLong(Gap::from)).toList()) {
            if (gap.from() > end) {
                groups.add(new ArrayList<>());
            }
            groups.get(groups.size() - 1).add(gap);
            end = Math.max(end, gap.to());
        }
        return groups;
    }

    private static String describe(List<Gap> gaps) {
        List<String> nodes = gaps.stream()
                .map(Gap::node)
                .filter(node -> !node.isEmpty())
                .distinct()
                .sorted()
                .toList();
        String named = nodes.stream().limit(NODES_NAMED).collect(joining(", "));
        return "usage%s%s is missing from %s to %s: %s"
                .formatted(
                        nodes.isEmpty() ? "" : " on " + named,
                        nodes.size() > NODES_NAMED ? " and %d more nodes".formatted(nodes.size() - NODES_NAMED) : "",
                        Bill.time(gaps.get(0).from()),
                        Bill.time(gaps.stream().mapToLong(Gap::to).max().orElseThrow()),
                        explain(gaps.get(0).cause()));
    }

    private static String explain(Gap.Cause cause) {
        return switch (cause) {
            case BEFORE_RECORDS ->
                "the release of that time kept its history in Prometheus; run this command with --import and --prometheus, which fills the days that Prometheus has whole";
            case METER_LOST -> "the plugin's meter.json was damaged or deleted; that usage cannot be recovered";
            case END_UNKNOWN ->
                "a claim ended or the node restarted while the plugin could not count; that usage cannot be recovered";
            case NOT_REPORTED ->
                "the plugin has not reported it; try again in two minutes, then run kubectl npu doctor, and delete the Node of a machine that is gone";
            case EXPIRED ->
                "its records have expired; ask for a later period, and raise settings.billing.retentionDays";
        };
    }
}
