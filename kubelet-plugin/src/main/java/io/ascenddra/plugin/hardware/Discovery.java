package io.ascenddra.plugin.hardware;

import static java.util.stream.Collectors.toSet;

import io.ascenddra.api.Bytes;
import io.ascenddra.api.catalog.Catalog;
import io.ascenddra.api.catalog.Model;
import io.ascenddra.api.node.Chip;
import io.ascenddra.api.node.DriverVersion;
import io.ascenddra.api.node.SuperPod;
import io.ascenddra.hdk.Hdk;
import io.ascenddra.hdk.HdkException;
import io.ascenddra.plugin.host.PciBus;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Describes each chip from the HDK, sysfs and the catalogue. A chip that does not respond is skipped. */
record Discovery(Hdk hdk, PciBus pci, Catalog catalog, DriverVersion version) {
    private static final Logger LOG = LoggerFactory.getLogger(Discovery.class);

    /** {@code vnpusNotPermitted} has the chips on which the HDK refuses even to list vNPUs. */
    record Result(List<Chip> chips, Set<Integer> vnpusNotPermitted) {}

    Result run() {
        Map<Integer, Hdk.Description> found = new TreeMap<>();
        for (int index : hdk.chips()) {
            describe(hdk, index, e -> LOG.warn("skipping chip {} until it responds: {}", index, e.getMessage()))
                    .ifPresent(description -> found.put(index, description));
        }
        Map<Integer, Integer> groups = LinkGroups.of(List.copyOf(found.keySet()), hdk::linked);
        Set<Integer> notPermitted =
                found.keySet().stream().filter(index -> !permitsVnpus(index)).collect(toSet());
        // The library chooses the templates of every chip by the board of the first.
        int board = found.values().stream()
                .mapToInt(Hdk.Description::boardId)
                .findFirst()
                .orElse(-1);
        List<Chip> chips = found.entrySet().stream()
                .map(entry ->
                        chip(entry.getKey(), entry.getValue(), groups, board, !notPermitted.contains(entry.getKey())))
                .toList();
        return new Result(chips, notPermitted);
    }

    static Optional<Hdk.Description> describe(Hdk hdk, int index, Consumer<HdkException> onFailure) {
        try {
            return Optional.of(hdk.describe(index));
        } catch (HdkException e) {
            onFailure.accept(e);
            return Optional.empty();
        }
    }

    private Chip chip(int index, Hdk.Description found, Map<Integer, Integer> groups, int board, boolean permitsVnpus) {
        String name = catalog.nameOf(found.name());
        Model model = catalog.model(name);
        if (!catalog.models().containsKey(name)) {
            LOG.info("chip {} is a {}, which is not in the catalogue; it is allocatable only as a card", index, name);
        }
        Optional<Model.Mainboard> mainboard = model.mainboards().isEmpty()
                ? Optional.empty()
                : hdk.mainboardId(index).flatMap(model::mainboard);
        Integer groupSize = mainboard.map(Model.Mainboard::linkGroupSize).orElse(model.linkGroupSize());
        int linkGroup = groups.getOrDefault(index, groupSize == null ? 0 : index / groupSize);
        Optional<String> templates = catalog.templateSource(name, found.aiCores(), board);
        String unknownBoard =
                "the catalogue has no vNPU templates for board 0x%X; if the driver has, add %d to models.%s.boardIds"
                        .formatted(board, board, name);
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
                permitsVnpus
                        ? whyCannotSplit(index, name).orElse(templates.isPresent() ? null : unknownBoard)
                        : "the HDK does not permit vNPUs here",
                whyCannotShare(index, name, mainboard).orElse(null),
                templates.filter(source -> !source.equals(name)).orElse(null),
                superPod(index).orElse(null),
                hdk.deviceNumber(index) == index ? null : hdk.deviceNumber(index),
                null);
    }

    private Optional<SuperPod> superPod(int index) {
        try {
            return hdk.superPod(index).map(found -> new SuperPod(found.id(), found.serverIndex(), found.sdid()));
        } catch (HdkException e) {
            LOG.warn("chip {} is published without a super-pod: {}", index, e.getMessage());
            return Optional.empty();
        }
    }

    /** An older driver lists vNPUs like a newer one, and refuses only to create them. */
    private Optional<String> whyCannotSplit(int index, String model) {
        return Optional.ofNullable(catalog.model(model).vnpusFromDriver())
                .filter(release -> !version.isAtLeast(release))
                .map(release -> "vNPUs on model %s need driver %s or later".formatted(model, release))
                .or(() -> hdk.whyCannotSplit(index));
    }

    private Optional<String> whyCannotShare(int index, String model, Optional<Model.Mainboard> mainboard) {
        if (!catalog.model(model).mainboards().isEmpty()
                && mainboard.filter(Model.Mainboard::shares).isEmpty()) {
            return Optional.of(
                    "Huawei supports no shares on this mainboard; see models.%s.mainboards".formatted(model));
        }
        if (!version.hasShareFlag()) {
            return Optional.of("sharing a chip needs driver 25.5.0 or later");
        }
        return hdk.whyCannotShare(index);
    }

    private boolean permitsVnpus(int index) {
        try {
            hdk.vnpus(index);
        } catch (HdkException e) {
            if (e.code() == HdkException.NOT_PERMITTED) {
                return false;
            }
            LOG.warn("cannot list the vNPUs of chip {}: {}", index, e.getMessage());
        }
        return true;
    }
}
