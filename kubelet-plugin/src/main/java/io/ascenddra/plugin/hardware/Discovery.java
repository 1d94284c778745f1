package io.ascenddra.plugin.hardware;

import io.ascenddra.api.Bytes;
import io.ascenddra.api.catalog.Catalog;
import io.ascenddra.api.catalog.Model;
import io.ascenddra.api.node.Chip;
import io.ascenddra.api.node.DriverVersion;
import io.ascenddra.hdk.Hdk;
import io.ascenddra.hdk.HdkException;
import io.ascenddra.plugin.host.PciBus;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Describes each chip from the HDK, sysfs and the catalogue. A chip that does not answer is left out. */
record Discovery(Hdk hdk, PciBus pci, Catalog catalog, DriverVersion version) {
    static final String NO_VNPU_ACCESS = "the HDK does not permit vNPUs here";
    private static final Logger LOG = LoggerFactory.getLogger(Discovery.class);

    List<Chip> chips() {
        Map<Integer, Hdk.Description> found = new TreeMap<>();
        for (int index : hdk.chips()) {
            describe(hdk, index, e -> LOG.warn("leaving out chip {} for now: {}", index, e.getMessage()))
                    .ifPresent(description -> found.put(index, description));
        }
        Map<Integer, Integer> groups = LinkGroups.of(List.copyOf(found.keySet()), hdk::linked);
        return found.entrySet().stream()
                .map(entry -> chip(entry.getKey(), entry.getValue(), groups))
                .toList();
    }

    static Optional<Hdk.Description> describe(Hdk hdk, int index, Consumer<HdkException> onFailure) {
        try {
            return Optional.of(hdk.describe(index));
        } catch (HdkException e) {
            onFailure.accept(e);
            return Optional.empty();
        }
    }

    private Chip chip(int index, Hdk.Description found, Map<Integer, Integer> groups) {
        String name = catalog.nameOf(found.name());
        Model model = catalog.model(name);
        if (!catalog.models().containsKey(name)) {
            LOG.info("chip {} is a {}, which is not in the catalogue: offering it only whole", index, name);
        }
        int linkGroup = groups.getOrDefault(index, model.linkGroupSize() == null ? 0 : index / model.linkGroupSize());
        return new Chip(
                index,
                name,
                found.uuid(),
                found.card(),
                linkGroup,
                pci.numaNode(found.pciBusId()),
                found.pciBusId(),
                pci.root(found.pciBusId()).orElse(null),
                hdk.networkAddress(index).orElse(null),
                found.aiCores(),
                Bytes.mib(found.memoryMib()).minus(model.reservedMemory()).roundedDownTo(Bytes.MIB),
                null,
                null,
                cannotSplit(index).orElse(null),
                version.hasShareFlag() ? null : "sharing a chip needs driver 25.5.0 or later");
    }

    private Optional<String> cannotSplit(int index) {
        try {
            hdk.vnpus(index);
        } catch (HdkException e) {
            if (e.code() == HdkException.NOT_PERMITTED) {
                return Optional.of(NO_VNPU_ACCESS);
            }
            LOG.warn("chip {} did not list its vNPUs: {}", index, e.getMessage());
        }
        return hdk.whyCannotSplit(index);
    }
}
