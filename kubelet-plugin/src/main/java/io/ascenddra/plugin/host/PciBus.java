package io.ascenddra.plugin.host;

import java.util.Optional;

/** Reads the PCI topology from sysfs, because the HDK does not report it. */
public record PciBus(HostRoot host) {
    private static final String DEVICES = "/sys/bus/pci/devices/";

    /** -1 where the machine has no NUMA nodes. */
    public int numaNode(String busId) {
        return host.lines(DEVICES + busId + "/numa_node").stream()
                .filter(line -> line.matches("\\d{1,4}"))
                .mapToInt(Integer::parseInt)
                .findFirst()
                .orElse(-1);
    }

    /** The PCIe root complex, such as {@code pci0000:00}. */
    public Optional<String> root(String busId) {
        return host.find(DEVICES + busId)
                .filter(path -> path.startsWith("/sys/devices") && path.getNameCount() > 2)
                .map(path -> path.getName(2).toString())
                .filter(name -> name.startsWith("pci"));
    }
}
