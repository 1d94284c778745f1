package io.ascenddra.cli.doctor;

import io.ascenddra.allocation.device.KubernetesVersion;
import io.ascenddra.allocation.device.SchedulerBug;
import io.ascenddra.api.settings.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The control plane: its version and gates, its scheduler's bugs, and the driver's controller. */
final class ClusterChecks {
    private static final List<String> GATES = List.of("DRAPartitionableDevices", "DRAConsumableCapacity");

    private ClusterChecks() {}

    static List<Finding> of(Facts facts) {
        if (isTooOld(facts.version())) {
            return List.of(Finding.fail("Kubernetes", facts.version() + " is too old", "upgrade to 1.34.2 or later"));
        }
        List<Finding> findings = new ArrayList<>(List.of(Finding.ok("Kubernetes", facts.version()), layout(facts)));
        Stream.of(SchedulerBug.values())
                .filter(bug -> bug.isIn(new KubernetesVersion(facts.version())))
                .forEach(bug -> findings.add(scheduler(bug, facts)));
        if (facts.driver() != null && !facts.driver().steering().isEmpty()) {
            findings.add(steering(facts.driver()));
        }
        if (facts.driver() != null && facts.driver().healthEviction().startsWith("off, although")) {
            findings.add(Finding.warn(
                    "eviction",
                    facts.driver().healthEviction(),
                    "turn it on for the API server, the scheduler and the controller manager"));
        }
        if (facts.driver() != null) {
            findings.addAll(OvercommitmentChecks.of(facts.driver()));
        }
        findings.add(controller(facts.driver()));
        if (facts.driver() != null && facts.driver().settingsError() != null) {
            findings.add(Finding.fail(
                    "settings",
                    facts.driver().settingsError(),
                    "correct the chart's value settings, and run helm upgrade"));
        }
        return findings;
    }

    static boolean hasDra(String version) {
        return !new KubernetesVersion(version).satisfies("<1.34.0");
    }

    /** Before 1.34.2, the kubelet hangs once a DRA plugin has been idle for 30 minutes. */
    static boolean isTooOld(String version) {
        return new KubernetesVersion(version).satisfies("<1.34.2");
    }

    private static Finding layout(Facts facts) {
        List<String> off = GATES.stream()
                .filter(gate -> !facts.gates().getOrDefault(gate, true))
                .toList();
        String layout = facts.driver() == null ? "" : facts.driver().layout();
        if (layout.isEmpty() && facts.gates().isEmpty()) {
            return Finding.warn(
                    "layout",
                    "unknown: the API server's gates cannot be read",
                    "install the chart, whose controller finds it out");
        }
        if (layout.equals("dynamic") || (layout.isEmpty() && off.isEmpty())) {
            return Finding.ok("layout", "dynamic: %s are on".formatted(String.join(" and ", GATES)));
        }
        return Finding.warn(
                "layout",
                "fixed: chips are whole cards unless settings.fixedChips splits them, and capacity.requests is dropped",
                "turn on %s for the API server and the scheduler"
                        .formatted(String.join(" and ", off.isEmpty() ? GATES : off)));
    }

    private static Finding scheduler(SchedulerBug bug, Facts facts) {
        String check = "scheduler";
        return switch (bug) {
            case ALLOCATES_TWICE ->
                Finding.warn(
                        check,
                        "in a burst it can give out one device twice; the later pod is refused",
                        "upgrade to 1.34.4 or 1.35.1");
            case ALLOCATES_TWICE_AFTER_FAILED_BINDING ->
                Finding.ok(
                        check,
                        "after a failed binding it can give out one device twice; the later pod is refused and replaced");
            case KEEPS_REJECTED_COUNTERS ->
                Finding.warn(
                        check,
                        "matchAttribute or a taint can make it refuse devices that fit",
                        "list the groups with firstAvailable, or upgrade to 1.36.3");
            case IGNORES_SLICE_ORDER ->
                Finding.ok(check, "it tries slices in any order, so a node can have a partly split chip in each");
            case REPEATS_DISTINCT_VALUES ->
                Finding.warn(
                        check,
                        "distinctAttribute fails for a count above 2",
                        "write one request for each device, or upgrade to 1.37");
            case CRASHES_ON_HUGE_COUNTS ->
                Finding.warn(
                        check,
                        "a claim with a huge count crashes it, whatever its driver",
                        "upgrade to 1.35.9, 1.36.5 or 1.37.1");
            case SLOWS_WITH_EACH_SHARE ->
                Finding.ok(check, "it gets slower with each share that is allocated in the cluster");
            case CRASHES_ON_TAINT_RULES ->
                Finding.warn(
                        check,
                        "a DeviceTaintRule can crash it",
                        "take chips out of service with node labels, or upgrade to 1.36.3");
            case PANICS_ON_SMALL_SLICES ->
                Finding.ok(check, "it panics on some small slices; the driver publishes none such");
            case PANICS_ON_ALL ->
                Finding.warn(
                        check,
                        "it panics on allocationMode: All, so admission refuses that",
                        "ask by count, or upgrade to 1.35.6 or 1.36.2");
            case SHARES_BLOCK_NOTHING ->
                facts.driver() == null || facts.driver().settings().steering() != Settings.Steering.FALSE
                        ? Finding.ok(check, "it would give out the card of a shared chip; steering prevents that")
                        : Finding.fail(
                                check,
                                "it gives out the cards of shared chips, and steering is off",
                                "set settings.steering to auto");
            case SEARCHES_EXHAUSTIVELY ->
                Finding.warn(
                        check,
                        "a count of cards that cannot be met delays other pods",
                        "lower filterTimeout in its DynamicResources arguments, or upgrade to 1.36");
        };
    }

    private static Finding steering(Facts.Installed driver) {
        return driver.steering().startsWith("off, although")
                ? Finding.warn(
                        "steering",
                        driver.steering(),
                        "set settings.steering to auto, unless every scheduler has the allocator of 1.36.2 or later")
                : Finding.ok("steering", driver.steering());
    }

    private static Finding controller(Facts.@Nullable Installed driver) {
        if (driver == null) {
            return Finding.fail("controller", "ascend-dra is not installed", "install its chart");
        }
        return driver.controllerReady()
                ? Finding.ok("controller", "ready in namespace " + driver.namespace())
                : Finding.fail(
                        "controller",
                        "no replica is ready, so the ResourceSlices are not updated",
                        "see kubectl -n %s get pods".formatted(driver.namespace()));
    }
}
