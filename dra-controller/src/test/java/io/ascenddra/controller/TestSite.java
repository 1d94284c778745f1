package io.ascenddra.controller;

import io.ascenddra.api.Fixtures;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.node.Chip;
import io.ascenddra.api.node.NodeReport;
import io.ascenddra.api.node.PreparedDevice;
import io.ascenddra.api.node.Vnpu;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.controller.offers.Offer;
import io.ascenddra.controller.offers.Offers;
import io.ascenddra.controller.offers.Site;
import io.ascenddra.controller.offers.Situation;
import io.ascenddra.controller.slices.Slices;
import io.ascenddra.controller.snapshot.Abilities;
import io.ascenddra.controller.snapshot.Allocation;
import io.ascenddra.controller.snapshot.NodeState;
import io.ascenddra.controller.snapshot.PodRef;
import io.ascenddra.controller.steering.Steering;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSlice;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Builds one node as the controller sees it. */
public final class TestSite {
    public static final Abilities V1_34 = new Abilities(true, false, false);
    public static final Abilities V1_35 = new Abilities(true, true, false);
    public static final Abilities GATES_OFF = new Abilities(false, false, false);

    private final List<Chip> chips;
    private final Set<Allocation> allocations = new HashSet<>();
    private final List<PreparedDevice> prepared = new ArrayList<>();
    private final List<Vnpu> vnpus = new ArrayList<>();
    private final Map<String, String> labels = new HashMap<>();
    private String name = "node-1";
    private Settings settings = Fixtures.DEFAULTS;
    private Abilities abilities = V1_34;
    private boolean serving = true;

    public TestSite(List<Chip> chips) {
        this.chips = new ArrayList<>(chips);
    }

    public static TestSite of(int count, String model) {
        return new TestSite(Fixtures.chips(count, model));
    }

    public TestSite named(String node) {
        name = node;
        return this;
    }

    public TestSite settings(String yaml) {
        settings = Fixtures.settings(yaml);
        return this;
    }

    public TestSite on(Abilities cluster) {
        abilities = cluster;
        return this;
    }

    public TestSite stopped() {
        serving = false;
        return this;
    }

    public TestSite faulty(int chip, String fault) {
        chips.set(chip, chips.get(chip).withFault(fault));
        return this;
    }

    public TestSite broken(int chip) {
        chips.set(chip, chips.get(chip).withFault("alarm", "2026-01-01T00:00:00Z"));
        return this;
    }

    public TestSite labelled(String key, String value) {
        labels.put(key, value);
        return this;
    }

    /** Allocates each device to a claim of its own, whose UID is its number. A share takes 1Gi. */
    public TestSite allocated(String... devices) {
        return allocated(Map.of(), devices);
    }

    /** Allocates shares that took a seat. */
    public TestSite seated(String... shares) {
        return allocated(Map.of("seats", new Quantity("1")), shares);
    }

    public TestSite allocated(Map<String, Quantity> consumed, String... devices) {
        for (String device : devices) {
            allocations.add(new Allocation(
                    "" + allocations.size(),
                    0,
                    name + "/npu-0",
                    DeviceName.parse(device).orElseThrow(),
                    consumed,
                    List.of()));
        }
        return this;
    }

    public TestSite usedBy(String device, String... pods) {
        allocations.add(new Allocation(
                "" + allocations.size(),
                0,
                name + "/npu-0",
                DeviceName.parse(device).orElseThrow(),
                Map.of(),
                Stream.of(pods).map(pod -> new PodRef("ml", pod, pod)).toList()));
        return this;
    }

    public TestSite prepared(String claimUid, String device, Integer vnpuId) {
        prepared.add(new PreparedDevice("ml/" + claimUid, claimUid, device, vnpuId, null, null, null));
        return this;
    }

    public TestSite with(Vnpu vnpu) {
        vnpus.add(vnpu);
        return this;
    }

    public Site build() {
        NodeReport report = new NodeReport(
                NodeReport.Phase.SERVING, null, null, "25.5.0", NodeReport.Summary.NONE, chips, prepared, vnpus);
        labels.put("name", name);
        return Site.of(
                new NodeState(name, "uid", Map.copyOf(labels), List.of(), serving, report, Set.copyOf(allocations)),
                settings,
                abilities);
    }

    /** With no chip open to shares. */
    public List<Offer> offers() {
        return Offers.of(situation());
    }

    public Situation situation() {
        return new Situation(build(), Steering.START.gatesOf(build()), Map.of(), false);
    }

    public List<ResourceSlice> slices() {
        return Slices.of(situation()).build();
    }
}
