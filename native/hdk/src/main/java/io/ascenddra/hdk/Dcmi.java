package io.ascenddra.hdk;

import java.util.Set;

/**
 * The functions of {@code libdcmi.so}, implemented in {@code src/main/c}. {@code library} is the handle from
 * {@link #load}. Not thread-safe. Strings are returned as bytes, because they may not be valid UTF-8.
 */
final class Dcmi {
    /** A vGroup id that means "any" in a request and "none" in a reply. */
    static final int NO_GROUP = -1;

    /** As {@code device}: {@code card} is a logic id, and the call goes to the {@code dcmiv2_} function. */
    static final int V2_DEVICE = -1;

    /** The results of {@link #topology} for a direct and a switched HCCS link. */
    static final Set<Integer> HCCS_LINKS = Set.of(3, 7);

    private Dcmi() {}

    static native long load(String path);

    /** Returns whether the node has the {@code dcmiv2_} interface. */
    static native boolean init(long library);

    static native byte[] driverVersion(long library, boolean v2);

    static native int[] cards(long library, boolean v2);

    static native int chipsInCard(long library, int card);

    static native int logicId(long library, int card, int device);

    static native int physicalId(long library, int logicId, boolean v2);

    /** Returns the chip's name, and leaves its AI core count in {@code aiCores[0]}. */
    static native byte[] chipInfo(long library, int card, int device, int[] aiCores);

    static native int[] dieId(long library, int card, int device);

    /** Returns 4 bytes for IPv4, or 16 for IPv6. */
    static native byte[] roceAddress(long library, int card, int device, boolean version6);

    /** Domain, bus, device and function. */
    static native int[] pciAddress(long library, int card, int device);

    /** Returns the total and the used memory, in MiB. */
    static native long[] hbmUse(long library, int card, int device);

    /** Returns the total and the used memory, in MiB. */
    static native long[] ddrUse(long library, int card, int device);

    static native int utilisation(long library, int card, int device);

    static native int temperature(long library, int card, int device);

    /** In tenths of a watt, like {@link #cardPower}. */
    static native int chipPower(long library, int card, int device);

    static native int cardPower(long library, int card);

    /** Returns the vNPU's core utilization in percent, and its used memory in KiB. */
    static native long[] vnpuActivity(long library, int card, int device, int id);

    static native int topology(long library, int card, int device, int otherCard, int otherDevice);

    static native int health(long library, int card, int device);

    static native int[] faultCodes(long library, int card, int device);

    /** Creates the pipe for fault events, and returns the read end for {@link #nextFault}. */
    static native int openFaultPipe(long library);

    static native void subscribe(long library, boolean v2);

    /**
     * Blocks until an event arrives. Returns its logic id, code, severity and assertion. Any thread may call this,
     * because it does not enter the library.
     */
    static native int[] nextFault(int pipe);

    static native int shareFlag(long library, int card, int device);

    static native void setShareFlag(long library, int card, int device, int flag);

    static native int multiDiePolicy(long library);

    static native void setMultiDiePolicy(long library, int policy);

    static native int vnpuMode(long library);

    static native int workMode(long library, int card);

    static native int[] vnpuIds(long library, int card, int device);

    /** Returns the template's name, and leaves the vGroup in {@code group[0]}. */
    static native byte[] vnpuInfo(long library, int card, int device, int id, int[] group);

    static native void createVnpu(long library, int card, int device, int id, String template, int group);

    static native void destroyVnpu(long library, int card, int device, int id);

    static native int boardId(long library, int card, int device);

    static native int mainboardId(long library, int card, int device);

    /** In the order of {@link Hdk.SuperPod}. */
    static native int[] superPod(long library, int card, int device);

    static native boolean hccsIsUp(long library, int card, int device);

    /** In the order of {@link Links.HccsCounters}. */
    static native long[] hccsCounters(long library, int card, int device);

    static native int ubState(long library, int logicId);

    /** In the order of {@link Links.RoceCounters}. */
    static native long[] roceCounters(long library, int card, int device);

    /** In the order of {@link Sensors.Ecc}. */
    static native long[] eccCounts(long library, int card, int device);

    /** A host pid and its bytes, for each process. */
    static native long[] processMemory(long library, int card, int device);

    /** -1 if the card has no brother. */
    static native int brotherCard(long library, int card, int device);

    static native void reset(long library, int card, int device);

    static native boolean hasBooted(long library, int card, int device);
}
