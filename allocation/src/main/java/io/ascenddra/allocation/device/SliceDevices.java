package io.ascenddra.allocation.device;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.ascenddra.api.Driver;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.device.DeviceType;
import io.ascenddra.api.node.Chip;
import io.ascenddra.api.node.DriverVersion;
import io.fabric8.kubernetes.api.model.resource.v1.Device;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceAttribute;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceAttributeBuilder;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceTaint;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceTaintBuilder;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSlice;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** An offer as a device of a ResourceSlice: the attributes and capacities that claims select by. */
public final class SliceDevices {
    private static final String TYPE = "type";
    private static final int LONGEST_TEXT = 64;

    private SliceDevices() {}

    public static Device of(DeviceState offer, NodeLayout layout) {
        Device device = new Device();
        device.setName(offer.device().toString());
        device.setAttributes(attributes(offer, layout));
        device.setCapacity(Capacities.of(offer));
        device.setAllowMultipleAllocations(offer.device() instanceof DeviceName.Share ? true : null);
        if (offer.chip().chip().fault() != null) {
            device.setTaints(List.of(taint(offer.chip().chip(), layout)));
        }
        device.setConsumesCounters(
                offer.counted() ? Counters.consumedBy(offer.device(), offer.chip(), layout) : List.of());
        return device;
    }

    /** As selectors would see it if it were on offer. */
    public static Device onOffer(DeviceName name, ChipLayout chip, NodeLayout layout) {
        return of(new DeviceState(name, chip, null, false, 1), layout);
    }

    /** Stands for nothing. It has a real device's attributes and capacities, as a selector fails on a missing one. */
    public static Device filler(int number, DeviceState like, NodeLayout layout) {
        Device device = of(
                new DeviceState(like.device(), like.chip(), "it only pads the slice, for Kubernetes 1.34", false, 0),
                layout);
        device.setName("filler-" + number);
        return device;
    }

    /** The chips that the slice does not show as closed to shares. */
    public static Set<Integer> chipsThatMayBeOpen(ResourceSlice slice) {
        return slice.getSpec().getDevices().stream()
                .flatMap(device -> DeviceName.parse(device.getName())
                        .filter(name ->
                                isWithheld(device) ? name instanceof DeviceName.Card : name instanceof DeviceName.Share)
                        .stream())
                .map(DeviceName::chip)
                .collect(toSet());
    }

    /** Where the cluster has no device taints, the API server drops it, and the device is only withheld. */
    private static DeviceTaint taint(Chip chip, NodeLayout layout) {
        boolean evicts = layout.evicts() && chip.brokenSince() != null;
        return new DeviceTaintBuilder()
                .withKey(Driver.NAME + "/unhealthy")
                .withEffect(evicts ? "NoExecute" : "NoSchedule")
                .withTimeAdded(requireNonNullElse(chip.brokenSince(), Instant.EPOCH.toString()))
                .build();
    }

    public static boolean isWithheld(Device device) {
        return text(DeviceType.WITHHELD).equals(device.getAttributes().get(TYPE));
    }

    private static Map<String, DeviceAttribute> attributes(DeviceState offer, NodeLayout layout) {
        Chip chip = offer.chip().chip();
        Map<String, DeviceAttribute> attributes = new TreeMap<>();
        attributes.put(
                TYPE, text(offer.withheldBecause() == null ? offer.device().type() : DeviceType.WITHHELD));
        attributes.put("model", text(chip.model()));
        attributes.put("index", number(chip.index()));
        attributes.put("uuid", text(chip.uuid()));
        attributes.put("card", number(chip.card()));
        attributes.put("linkGroup", number(chip.linkGroup()));
        attributes.put("numaNode", number(chip.numaNode()));
        attributes.put(
                "driverVersion",
                new DeviceAttributeBuilder()
                        .withVersion(DriverVersion.parse(layout.driverVersion()).semver())
                        .build());
        attributes.put("resource.kubernetes.io/pciBusID", text(chip.pciBusId()));
        if (chip.pcieRoot() != null) {
            attributes.put("resource.kubernetes.io/pcieRoot", text(chip.pcieRoot()));
        }
        if (offer.withheldBecause() != null) {
            attributes.put("withheldBecause", text(offer.withheldBecause()));
        }
        offer.chip().templateOf(offer.device()).ifPresent(template -> {
            attributes.put("template", text(template.name()));
            attributes.put("aiCpuLevel", text(template.aiCpuLevel()));
        });
        return attributes;
    }

    /** The limit is in bytes, and one attribute over it would void the whole slice. */
    private static DeviceAttribute text(Object value) {
        String text = value.toString();
        while (text.getBytes(UTF_8).length > LONGEST_TEXT) {
            text = text.substring(0, text.offsetByCodePoints(text.length(), -1));
        }
        return new DeviceAttributeBuilder().withString(text).build();
    }

    private static DeviceAttribute number(long value) {
        return new DeviceAttributeBuilder().withInt(value).build();
    }
}
