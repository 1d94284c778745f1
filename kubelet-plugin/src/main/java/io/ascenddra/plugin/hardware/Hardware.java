package io.ascenddra.plugin.hardware;

import static java.util.stream.Collectors.toMap;

import io.ascenddra.allocation.capacity.ChipAllocation;
import io.ascenddra.allocation.capacity.NodeAllocations;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.catalog.Catalog;
import io.ascenddra.api.node.Chip;
import io.ascenddra.api.node.DriverVersion;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.hdk.Hdk;
import io.ascenddra.hdk.HdkException;
import io.ascenddra.plugin.host.DriverFiles;
import io.ascenddra.plugin.host.HostRoot;
import io.ascenddra.plugin.host.PciBus;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The node's NPUs as discovered at start. The HDK enumerates chips only once per process.
 *
 * @param deviceNodes the names of the chips' nodes in {@code /dev} before the HDK was opened
 * @param coresOnOffer by chip, those that its shares may have together
 */
public record Hardware(
        Hdk hdk,
        DriverFiles driver,
        String driverVersion,
        Catalog catalog,
        List<Chip> chips,
        Set<Integer> vnpusNotPermitted,
        List<String> deviceNodes,
        Map<Integer, Integer> coresOnOffer) {
    /** Present on a node that has nothing to serve. It does not load DCMI, which lists the chips only once in a process. */
    public static Optional<String> whyAbsent(HostRoot host, Path driverDir) {
        if (DriverFiles.find(host, driverDir).isEmpty()) {
            return Optional.of("no Ascend driver is installed on this node");
        }
        return host.list("/dev").contains("davinci_manager")
                        && !deviceNodesOf(host).isEmpty()
                ? Optional.empty()
                : Optional.of("this node has no NPUs, or the driver's kernel modules are not loaded");
    }

    private static List<String> deviceNodesOf(HostRoot host) {
        return host.list("/dev").stream()
                .filter(name -> name.matches("davinci\\d+"))
                .toList();
    }

    /** Throws {@link RefusedException} if the node has no usable chip. */
    public static Hardware discover(HostRoot host, Path driverDir, Path nativeDir, Catalog catalog) {
        whyAbsent(host, driverDir).ifPresent(reason -> {
            throw new RefusedException(reason);
        });
        DriverFiles driver = DriverFiles.find(host, driverDir).orElseThrow();
        List<String> nodes = deviceNodesOf(host);
        try {
            Hdk hdk = Hdk.open(nativeDir.resolve("libascend_dra_hdk.so"), driver.libdcmi());
            String version = hdk.driverVersion();
            Discovery.Result found = new Discovery(hdk, new PciBus(host), catalog, DriverVersion.parse(version)).run();
            if (found.chips().isEmpty()) {
                throw new RefusedException(
                        "the Ascend driver finds no NPUs on this node; try npu-smi info on the node");
            }
            return new Hardware(
                    hdk, driver, version, catalog, found.chips(), found.vnpusNotPermitted(), nodes, Map.of());
        } catch (HdkException e) {
            throw new RefusedException(
                    "the Ascend driver does not work: %s; try npu-smi info on the node".formatted(e.getMessage()));
        }
    }

    /** With the node's entry in {@code oversell}. */
    public Hardware oversold(Settings settings, String node) {
        return new Hardware(
                hdk,
                driver,
                driverVersion,
                catalog,
                chips,
                vnpusNotPermitted,
                deviceNodes,
                chips.stream().collect(toMap(Chip::index, chip -> settings.coresOnOffer(node, chip.index()))));
    }

    /** The chips that the HDK lists, but that did not respond at start. */
    public List<Integer> unresponsiveChips() {
        return hdk.chips().stream()
                .filter(index -> chips.stream().noneMatch(chip -> chip.index() == index))
                .toList();
    }

    /** Whether a restart would find more chips. After a boot, a chip can become ready later than the plugin. */
    public boolean hasLateChip() {
        return hdk.hasLateCard()
                || hasNewDeviceNode()
                || unresponsiveChips().stream()
                        .anyMatch(
                                index -> Discovery.describe(hdk, index, e -> {}).isPresent());
    }

    /** A reset takes a chip off the bus, and the HDK does not list it if it is opened meanwhile. */
    private boolean hasNewDeviceNode() {
        return deviceNodesOf(driver.host()).stream()
                .filter(name -> !deviceNodes.contains(name))
                .anyMatch(name -> chips.stream().noneMatch(chip -> name.equals("davinci" + chip.nodeNumber())));
    }

    public Chip chip(int index) {
        return chips.stream()
                .filter(chip -> chip.index() == index)
                .findFirst()
                .orElseThrow(() -> new RefusedException("this node has no chip " + index + " now; delete the pod"));
    }

    /** Empty, without an HDK call, for a chip on which the HDK does not permit vNPUs. */
    public List<Hdk.VirtualNpu> vnpus(Chip chip) {
        return vnpusNotPermitted.contains(chip.index()) ? List.of() : hdk.vnpus(chip.index());
    }

    public Optional<List<Hdk.VirtualNpu>> tryListVnpus(int index) {
        try {
            return chips.stream()
                    .filter(chip -> chip.index() == index)
                    .findFirst()
                    .map(this::vnpus);
        } catch (HdkException e) {
            return Optional.empty();
        }
    }

    public NodeAllocations allocations(List<ChipAllocation> held) {
        return new NodeAllocations(catalog, chips, held, coresOnOffer);
    }
}
