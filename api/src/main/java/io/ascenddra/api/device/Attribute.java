package io.ascenddra.api.device;

/** The names of devices' attributes. */
public final class Attribute {
    public static final String TYPE = "type";
    public static final String MODEL = "model";
    public static final String INDEX = "index";
    public static final String UUID = "uuid";
    public static final String CARD = "card";
    public static final String LINK_GROUP = "linkGroup";
    public static final String SUPER_POD_ID = "superPodId";
    public static final String SERVER_INDEX = "serverIndex";
    public static final String SDID = "sdid";
    public static final String BROKEN_LINK = "brokenLink";
    public static final String NUMA_NODE = "numaNode";
    public static final String DRIVER_VERSION = "driverVersion";
    public static final String PCI_BUS_ID = "resource.kubernetes.io/pciBusID";
    public static final String PCIE_ROOT = "resource.kubernetes.io/pcieRoot";
    public static final String STANDARD_NUMA_NODE = "resource.kubernetes.io/numaNode";
    public static final String TEMPLATE = "template";
    public static final String AI_CPU_LEVEL = "aiCpuLevel";
    public static final String WITHHELD_BECAUSE = "withheldBecause";
    public static final String WITHHELD_REASON = "withheldReason";

    private Attribute() {}
}
