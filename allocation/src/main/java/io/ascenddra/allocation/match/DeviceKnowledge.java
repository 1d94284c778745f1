package io.ascenddra.allocation.match;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.ascenddra.allocation.device.NodeDevice;
import io.ascenddra.allocation.selector.SelectorInput;
import io.ascenddra.api.device.Attribute;
import io.ascenddra.api.device.Capacity;
import io.ascenddra.api.device.DeviceType;
import io.ascenddra.api.node.SuperPod;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** How much is known of the device that a selector is evaluated on. The rest may have any value. */
public enum DeviceKnowledge {
    /** A real device. Only its seats are unknown, since steering changes them. */
    EXACT,
    /** A device that stands for the same one on every node with the same hardware. */
    NODE_KIND,
    /** A device of the catalogue: its type, model and template are known. */
    CATALOG,
    /** Any device of one type. */
    TYPE;

    boolean knowsAttribute(String name) {
        return switch (this) {
            case EXACT -> true;
            case NODE_KIND ->
                !name.equals(Attribute.UUID)
                        && !name.equals(Attribute.PCI_BUS_ID)
                        && !name.equals(Attribute.BROKEN_LINK)
                        && !SuperPod.ATTRIBUTES.contains(name);
            case CATALOG ->
                Set.of(Attribute.TYPE, Attribute.MODEL, Attribute.TEMPLATE, Attribute.AI_CPU_LEVEL)
                        .contains(name);
            case TYPE -> name.equals(Attribute.TYPE);
        };
    }

    boolean knowsCapacity(String name) {
        return isOfRealChip() && !name.equals(Capacity.SEATS);
    }

    boolean isOfRealChip() {
        return this == EXACT || this == NODE_KIND;
    }

    /** One input, or one for each combination where the chip may or may not have a PCIe root, a NUMA node and a super-pod. */
    List<SelectorInput> inputs(NodeDevice device) {
        Map<String, Object> attributes = device.attributes();
        attributes.replaceAll((name, value) -> knowsAttribute(name) ? value : SelectorInput.UNKNOWN);
        Map<String, Object> capacities = new HashMap<>(device.publishedCapacities());
        // A spare device's change with its offer.
        capacities.replaceAll((name, value) ->
                knowsCapacity(name) && device.type() != DeviceType.SPARE ? value : SelectorInput.UNKNOWN);
        // In the fixed layout, a share serves one claim.
        Object divisible = isOfRealChip() || !device.isDivisible() ? device.isDivisible() : SelectorInput.UNKNOWN;
        if (isOfRealChip()) {
            return List.of(new SelectorInput(attributes, capacities, divisible));
        }
        Set<Set<String>> optional =
                Set.of(Set.of(Attribute.PCIE_ROOT), Set.of(Attribute.STANDARD_NUMA_NODE), SuperPod.ATTRIBUTES);
        optional.forEach(group -> group.forEach(name -> attributes.put(name, SelectorInput.UNKNOWN)));
        return Sets.powerSet(optional).stream()
                .map(absent -> absent.stream().flatMap(Set::stream).collect(toSet()))
                .map(absent -> new SelectorInput(
                        Maps.filterKeys(attributes, name -> !absent.contains(name)), capacities, divisible))
                .toList();
    }
}
