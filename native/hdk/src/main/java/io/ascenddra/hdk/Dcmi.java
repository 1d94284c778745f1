package io.ascenddra.hdk;

/**
 * The calls of {@code libdcmi.so}, one for one; {@code dcmi_jni.c} is the other side. {@code library} is what
 * {@link #load} returned. Not thread-safe. Text comes as bytes, because the chip may return any.
 */
final class Dcmi {
    /** As a vGroup: "choose for me" in a request, "none" in a reply. */
    static final int NO_GROUP = -1;

    private Dcmi() {}

    static native long load(String path);

    static native void init(long library);

    static native byte[] driverVersion(long library);

    static native int[] cards(long library);

    static native int chipsInCard(long library, int card);

    static native int logicId(long library, int card, int device);

    static native int physicalId(long library, int logicId);

    /** Returns the chip's name, and leaves its AI core count in {@code aiCores[0]}. */
    static native byte[] chipInfo(long library, int card, int device, int[] aiCores);

    static native int[] dieId(long library, int card, int device);

    /** Its 4 or 16 octets. */
    static native byte[] roceAddress(long library, int card, int device, boolean version6);

    /** Domain, bus, device and function. */
    static native int[] pciAddress(long library, int card, int device);

    /** The total and the used part, in MiB. */
    static native long[] hbmUse(long library, int card, int device);

    /** The total and the used part, in MiB. */
    static native long[] ddrUse(long library, int card, int device);

    static native int utilisation(long library, int card, int device);

    static native int temperature(long library, int card, int device);

    /** In tenths of a watt, as is the card's. */
    static native int chipPower(long library, int card, int device);

    static native int cardPower(long library, int card);

    /** The percentage of its cores, and the KiB of memory, that it uses. */
    static native long[] vnpuActivity(long library, int card, int device, int id);

    static native int topology(long library, int card, int device, int otherCard, int otherDevice);

    static native int health(long library, int card, int device);

    static native int[] faultCodes(long library, int card, int device);

    /** Returns the end from which {@link #nextFault} reads what {@link #subscribe} brings. */
    static native int openFaultPipe(long library);

    static native void subscribe(long library);

    /** Waits for a logic id, a code, a severity and an assertion. It does not enter the library, so any thread may call. */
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
}
