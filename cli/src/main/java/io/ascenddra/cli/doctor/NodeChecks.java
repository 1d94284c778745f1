package io.ascenddra.cli.doctor;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;

import io.ascenddra.api.node.ConflictingPlugin;
import io.ascenddra.api.node.DriverVersion;
import io.ascenddra.api.node.NodeReport;
import io.ascenddra.cli.cluster.PluginState;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Each node's runtime, driver and plugin. Nodes with the same finding share a line. */
final class NodeChecks {
    private static final int NAMED = 3;

    private NodeChecks() {}

    static List<Finding> of(Facts facts) {
        Map<String, PluginState> plugins =
                facts.driver() == null ? Map.of() : facts.driver().plugins();
        Map<Finding, List<String>> nodes = new LinkedHashMap<>();
        for (Node node : facts.nodes()) {
            String name = node.getMetadata().getName();
            check(node, plugins.get(name), facts.driver() == null)
                    .forEach(finding -> nodes.computeIfAbsent(finding, key -> new ArrayList<>())
                            .add(name));
        }
        List<Finding> findings = new ArrayList<>();
        nodes.forEach((finding, names) -> findings.add(new Finding(
                finding.result(), finding.check(), list(names) + ": " + finding.detail(), finding.remedy())));
        findings.sort(comparing(Finding::check));
        if (facts.driver() != null
                && plugins.values().stream()
                        .allMatch(plugin -> plugin.report().chips().isEmpty())) {
            findings.add(Finding.fail(
                    "plugin",
                    "no node has reported a chip",
                    "check the Ascend driver, kubeletPlugin.nodeSelector and the plugin's pods"));
        }
        return findings;
    }

    private static List<Finding> check(Node node, @Nullable PluginState plugin, boolean beforeInstall) {
        List<Finding> findings = new ArrayList<>();
        boolean hasChips = plugin != null && !plugin.report().chips().isEmpty();
        Optional<Finding> conflict = conflict(node);
        if (hasChips || beforeInstall) {
            findings.add(cdi(node.getStatus().getNodeInfo().getContainerRuntimeVersion()));
            findings.add(conflict.orElse(Finding.ok("device plugin", "no other Ascend device plugin is active")));
            String kubelet = node.getStatus().getNodeInfo().getKubeletVersion();
            if (ClusterChecks.isTooOld(kubelet)) {
                findings.add(Finding.fail("kubelet", kubelet + " is too old", "upgrade it to 1.34.2 or later"));
            }
        } else {
            conflict.ifPresent(findings::add);
        }
        if (plugin != null) {
            NodeReport report = plugin.report();
            findings.add(plugin(plugin, node));
            if (hasChips && plugin.vendorRuntime()) {
                findings.add(
                        Finding.fail(
                                "runtime",
                                "Ascend Docker Runtime is the default, so any image can take chips by naming them in ASCEND_VISIBLE_DEVICES",
                                "make runc the default runtime, and delete the plugin's pod there; this driver needs only CDI"));
            }
            Optional.ofNullable(report.driverVersion()).map(NodeChecks::driver).ifPresent(findings::add);
            report.chips().stream()
                    .filter(chip -> chip.fault() != null)
                    .forEach(chip -> findings.add(Finding.warn(
                            "chip",
                            "chip %d is withheld: %s".formatted(chip.index(), chip.fault()),
                            "see npu-smi info on the node, and the Node's Events")));
            report.chips().stream()
                    .filter(chip -> chip.brokenLink() != null)
                    .forEach(
                            chip -> findings.add(
                                    Finding.warn(
                                            "link",
                                            "chip %d serves only pods with one chip: %s"
                                                    .formatted(chip.index(), chip.brokenLink()),
                                            "repair the link; kubectl npu uncordon clears its drops, and forgets an uncabled RoCE port")));
        }
        return findings;
    }

    private static Finding cdi(String runtime) {
        if (runtime.matches("containerd://v?1\\.[0-6]\\..*")) {
            return Finding.fail("CDI", runtime + " has no CDI", "upgrade to containerd 2");
        }
        if (runtime.matches("containerd://v?1\\.7\\..*")) {
            return Finding.warn(
                    "CDI",
                    runtime + " has it off by default",
                    "set enable_cdi = true in its config.toml; --smoke shows whether it is on");
        }
        return runtime.matches("(containerd|cri-o)://.*")
                ? Finding.ok("CDI", runtime + " has it on by default")
                : Finding.warn(
                        "CDI",
                        runtime + " is not known to have it",
                        "use containerd 2 or CRI-O; --smoke shows whether it works");
    }

    private static Optional<Finding> conflict(Node node) {
        return ConflictingPlugin.resourceOn(node)
                .map(
                        resource -> Finding.fail(
                                "device plugin",
                                "another one offers " + resource,
                                "remove it from the node; this driver offers nothing there until the kubelet has dropped the resource"));
    }

    private static Finding driver(String version) {
        return DriverVersion.parse(version).hasShareFlag()
                ? Finding.ok("driver", version)
                : Finding.warn(
                        "driver",
                        version + " cannot share a chip, so no shares are offered",
                        "upgrade to 25.5.0 or later");
    }

    private static Finding plugin(PluginState plugin, Node node) {
        NodeReport report = plugin.report();
        String remedy = "see the log of the plugin's pod there, and docs/guides/troubleshooting.md";
        if (report.phase() != NodeReport.Phase.SERVING) {
            String detail = "offers nothing: " + report.message();
            return plugin.health().hasFailed()
                    ? Finding.fail("plugin", detail, remedy)
                    : Finding.warn("plugin", detail, "if it has NPUs, " + remedy);
        }
        if (!Readiness.isNodeReady(node)) {
            return Finding.fail("plugin", "the node is not ready", "see kubectl describe node");
        }
        String serving = "serving %d x %s"
                .formatted(report.chips().size(), report.summary().model());
        return report.message() == null
                ? Finding.ok("plugin", serving)
                : Finding.warn("plugin", serving + ", but " + report.message(), remedy);
    }

    private static String list(List<String> names) {
        String first = names.stream().limit(NAMED).collect(joining(", "));
        return names.size() > NAMED ? first + " and " + (names.size() - NAMED) + " more" : first;
    }
}
