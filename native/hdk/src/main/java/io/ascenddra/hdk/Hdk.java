package io.ascenddra.hdk;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * The interface to Huawei's Ascend HDK (hardware development kit), and the plugin's only access to the chips. A chip is
 * identified by its physical id. Thread-safe. A failed call throws {@link HdkException}.
 */
public interface Hdk {
    /**
     * Loads and initialises the vendor's library.
     *
     * @param jniLibrary this project's JNI library
     * @param libdcmi the vendor's library, whose siblings must be on the loader's path
     */
    static Hdk open(Path jniLibrary, Path libdcmi) {
        return new DcmiHdk(jniLibrary, libdcmi);
    }

    /**
     * How long the current DCMI call has been running, including those of {@link #open}. Zero if there is none. The first
     * 5 minutes of a {@link #reset} do not count.
     */
    static Duration timeInCall() {
        return DcmiThread.timeInCall();
    }

    String driverVersion();

    /** The chips that the library found when it was opened, in order. */
    List<Integer> chips();

    /** Whether a card that did not respond at {@link #open} responds now. {@link #chips} omits such a card's chips. */
    boolean hasLateCard();

    Description describe(int chip);

    /** The id by which CANN knows the chip on the host and in a privileged container. It can change at a reboot. */
    int logicId(int chip);

    /** The N of the chip's {@code /dev/davinciN}: its physical id, or on a 950 its logic id. */
    int deviceNumber(int chip);

    /** Empty on models that do not report it. */
    Optional<Integer> mainboardId(int chip);

    /** Empty if the server is in no super-pod. */
    Optional<SuperPod> superPod(int chip);

    Sensors sensors();

    Links links();

    /** The chips that a reset of this one takes down, in order and including itself. Ask before the reset. */
    List<Integer> resetGroup(int chip);

    /** Resets the chip's whole {@link #resetGroup} in-band. The chips may still be booting when it returns. */
    void reset(int chip);

    /** False also while the chip does not answer. */
    boolean hasBooted(int chip);

    /** The IP address of the chip's own network port; empty if it has no port, or none is set. */
    Optional<String> networkAddress(int chip);

    /** Whether HCCS or UB connects the two chips. Empty on models that do not report their topology. */
    Optional<Boolean> linked(int chip, int other);

    Health health(int chip);

    /** The faults that are active; empty on drivers that cannot list them. */
    List<Integer> faultCodes(int chip);

    /** Calls the listener for each new fault, even during another HDK call. A process has only one listener. */
    void onFault(Consumer<Fault> listener);

    /** False on drivers that have no such flag. */
    boolean shareFlag(int chip);

    void setShareFlag(int chip, boolean on);

    /** What prevents the share flag from being set on this node, if anything. */
    Optional<String> whyCannotShare(int chip);

    /** Lets the two dies of a card go to different containers, on the whole node. */
    void allowSeparateDies();

    /** The node setting that prevents containers from using vNPUs on this chip, if any. */
    Optional<String> whyCannotSplit(int chip);

    /** Empty on chips that cannot be split. */
    List<VirtualNpu> vnpus(int chip);

    /** Without a group, the hardware chooses one. */
    void createVnpu(int chip, int id, String template, Optional<Integer> group);

    void destroyVnpu(int chip, int id);

    /**
     * What a chip is.
     *
     * @param memoryMib the total memory, including what the chip reserves for itself
     * @param pciBusId empty for a 950 that is attached by UB
     * @param boardId -1 if the driver does not report it
     */
    record Description(int card, String name, int aiCores, long memoryMib, String uuid, String pciBusId, int boardId) {}

    /** {@code sdid} identifies the chip in its super-pod. It is a rank table's {@code super_device_id}. */
    record SuperPod(long id, int size, int serverIndex, long sdid) {}

    record VirtualNpu(int id, String template, Optional<Integer> group) {
        /** The first of the 16 ids that a chip's vNPUs may have. */
        public static int firstId(int chip) {
            return 100 + 16 * chip;
        }
    }

    /** {@code severe} if its alarm is major or critical. */
    record Fault(int chip, int code, boolean severe) {}

    /** The highest level among the chip's active alarms. */
    enum Health {
        NORMAL,
        MINOR,
        MAJOR,
        CRITICAL,
        ABSENT;

        public boolean isSevere() {
            return compareTo(MAJOR) >= 0;
        }
    }
}
