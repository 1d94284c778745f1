package io.ascenddra.controller;

import io.ascenddra.allocation.device.CatalogDevices;
import io.ascenddra.allocation.device.ClusterFeatures;
import io.ascenddra.allocation.device.DeviceAvailability;
import io.ascenddra.allocation.device.DeviceState;
import io.ascenddra.allocation.device.KubernetesVersion;
import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.device.NodeSliceInput;
import io.ascenddra.allocation.device.NodeState;
import io.ascenddra.allocation.device.TaintRule;
import io.ascenddra.allocation.match.KnownDevices;
import io.ascenddra.allocation.request.AllocatedDevice;
import io.ascenddra.allocation.request.PodRef;
import io.ascenddra.api.Bytes;
import io.ascenddra.api.Fixtures;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.node.Chip;
import io.ascenddra.api.node.NodeReport;
import io.ascenddra.api.node.PreparedDevice;
import io.ascenddra.api.node.Reset;
import io.ascenddra.api.node.Resets;
import io.ascenddra.api.node.SpareOffer;
import io.ascenddra.api.node.Vnpu;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.controller.slices.NodeSlices;
import io.ascenddra.controller.steering.Steering;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSlice;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Builds one node as the controller sees it. */
public final class TestNode {
    public static final ClusterFeatures V1_34 = new ClusterFeatures(true, false, new KubernetesVersion("v1.34.3"));
    public static final ClusterFeatures V1_35 = new ClusterFeatures(true, true, new KubernetesVersion("v1.35.6"));
    public static final ClusterFeatures V1_37 = new ClusterFeatures(true, true, new KubernetesVersion("v1.37.2"));
    public static final ClusterFeatures GATES_OFF = new ClusterFeatures(false, false, new KubernetesVersion("v1.34.3"));

    private final List<Chip> chips;
    private final Set<AllocatedDevice> allocations = new HashSet<>();
    private final List<PreparedDevice> prepared = new ArrayList<>();
    private final List<Reset> resets = new ArrayList<>();
    private final List<Vnpu> vnpus = new ArrayList<>();
    private final Map<String, String> labels = new HashMap<>();
    private final List<TaintRule> rules = new ArrayList<>();
    private final Set<Integer> reserved = new HashSet<>();
    private final List<SpareOffer> offers = new ArrayList<>();
    private String name = "node-1";
    private Settings settings = Fixtures.DEFAULTS;
    private ClusterFeatures features = V1_34;
    private boolean serving = true;
    private String conflictingResource;

    public TestNode(List<Chip> chips) {
        this.chips = new ArrayList<>(chips);
    }

    public static TestNode of(int count, String model) {
        return new TestNode(Fixtures.chips(count, model));
    }

    public static KnownDevices known(List<TestNode> kinds) {
        return KnownDevices.of(
                kinds.stream().map(TestNode::build).toList(), CatalogDevices.of(Fixtures.DEFAULTS.catalog()));
    }

    public TestNode named(String node) {
        name = node;
        return this;
    }

    public TestNode settings(String yaml) {
        settings = Fixtures.settings(yaml);
        return this;
    }

    /** Turns lending on, in place of any other settings. The chips offer that many Gi, from chip 0 up. */
    public TestNode lending(int... gib) {
        for (int chip = 0; chip < gib.length; chip++) {
            offering(
                    gib[chip] == 0
                            ? SpareOffer.none(chip, "its shares use it")
                            : new SpareOffer(chip, Bytes.mib(1024L * gib[chip]), 20, 40, null));
        }
        return settings("spare: {enabled: true}");
    }

    public TestNode offering(SpareOffer offer) {
        offers.removeIf(old -> old.chip() == offer.chip());
        offers.add(offer);
        return this;
    }

    public TestNode on(ClusterFeatures cluster) {
        features = cluster;
        return this;
    }

    public TestNode stopped() {
        serving = false;
        return this;
    }

    public TestNode beside(String resourceOfAnotherPlugin) {
        conflictingResource = resourceOfAnotherPlugin;
        return stopped();
    }

    public TestNode faulty(int chip, String fault) {
        chips.set(chip, chips.get(chip).withFault(fault));
        return this;
    }

    public TestNode broken(int chip) {
        chips.set(chip, chips.get(chip).withFault("alarm", "2026-01-01T00:00:00Z"));
        return this;
    }

    public TestNode linkDown(int chip) {
        chips.set(chip, chips.get(chip).withBrokenLink("its HCCS link is down"));
        return this;
    }

    public TestNode withTaintRule(String selector, String effect) {
        TaintRule.of(TestClaims.YAML.unmarshal(
                        "metadata: {name: rule}\nspec: {deviceSelector: {%s}, taint: {key: repair, value: fan, effect: %s}}"
                                .formatted(selector, effect),
                        GenericKubernetesResource.class))
                .ifPresent(rules::add);
        return this;
    }

    public TestNode reserving(int chip) {
        reserved.add(chip);
        return this;
    }

    public TestNode labelled(String key, String value) {
        labels.put(key, value);
        return this;
    }

    /** Allocates each device to a claim of its own, whose UID is its number. A share takes 1Gi. */
    public TestNode allocated(String... devices) {
        return allocated(Map.of(), devices);
    }

    /** Allocates shares that took a seat. */
    public TestNode seated(String... shares) {
        return allocated(Map.of("seats", 1L), shares);
    }

    public TestNode allocated(Map<String, Long> consumed, String... devices) {
        for (String device : devices) {
            allocations.add(new AllocatedDevice(
                    "" + allocations.size(),
                    0,
                    poolOf(device),
                    DeviceName.parse(device).orElseThrow(),
                    consumed,
                    List.of()));
        }
        return this;
    }

    public TestNode usedBy(String device, String... pods) {
        return usedBy(device, Map.of(), pods);
    }

    public TestNode usedBy(String device, Map<String, Long> consumed, String... pods) {
        allocations.add(new AllocatedDevice(
                "" + allocations.size(),
                0,
                poolOf(device),
                DeviceName.parse(device).orElseThrow(),
                consumed,
                Stream.of(pods).map(pod -> new PodRef("ml", pod, pod)).toList()));
        return this;
    }

    private String poolOf(String device) {
        return name + (device.startsWith("spare") ? "/npu-spare-0" : "/npu-0");
    }

    public TestNode prepared(String claimUid, String device, Integer vnpuId) {
        prepared.add(new PreparedDevice("ml/" + claimUid, claimUid, device, vnpuId, null, null, null));
        return this;
    }

    public TestNode with(Vnpu vnpu) {
        vnpus.add(vnpu);
        return this;
    }

    public TestNode withReset(Reset.Phase phase, Integer... group) {
        resets.add(new Reset("id", group[0], List.of(group), false, phase, "2026-01-01T00:00:00Z", null));
        return this;
    }

    public NodeDevices build() {
        NodeReport report = new NodeReport(
                        NodeReport.Phase.SERVING, null, null, "25.5.0", NodeReport.Summary.NONE, chips, prepared, vnpus)
                .withResets(new Resets("token", List.of(), List.copyOf(resets)))
                .withSpare(List.copyOf(offers));
        labels.put("name", name);
        return NodeDevices.of(
                new NodeState(
                        name,
                        "uid",
                        Map.copyOf(labels),
                        List.of(),
                        Map.of("cpu", 192_000L),
                        conflictingResource,
                        serving,
                        report,
                        Set.copyOf(allocations),
                        List.copyOf(rules),
                        Set.copyOf(reserved)),
                settings,
                features);
    }

    /** With no chip open to shares. */
    public List<DeviceState> states() {
        return DeviceAvailability.of(input());
    }

    public NodeSliceInput input() {
        return new NodeSliceInput(build(), Steering.resuming(Map.of()).modesOf(build()), Map.of(), false);
    }

    public List<ResourceSlice> slices() {
        return NodeSlices.of(input()).build();
    }
}
