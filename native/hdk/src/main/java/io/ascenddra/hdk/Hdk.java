package io.ascenddra.hdk;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * The driver's one seam to the hardware. Chips are named by their physical id. Any thread may call; a call that fails
 * throws {@link HdkException}.
 */
public interface Hdk {
    /**
     * Loads and initialises the vendor's library.
     *
     * @param bridge this project's JNI library
     * @param libdcmi the vendor's library, whose siblings must be on the loader's path
     */
    static Hdk open(Path bridge, Path libdcmi) {
        return new DcmiHdk(bridge, libdcmi);
    }

    /** For how long the library has been in its present call, be it that of {@link #open}; zero if it is in none. */
    static Duration timeInCall() {
        return DcmiThread.timeInCall();
    }

    String driverVersion();

    /** The chips that the library found when it was opened, in order. */
    List<Integer> chips();

    /** Whether a card answers now that did not when the library was opened, and so has no chips listed. */
    boolean hasLateCard();

    Description describe(int chip);

    Sensors sensors();

    /** The IP address of the chip's own network port; empty if it has no port, or none is set. */
    Optional<String> networkAddress(int chip);

    /** Whether HCCS joins the two; empty on models that cannot tell. */
    Optional<Boolean> linked(int chip, int other);

    Health health(int chip);

    /** The faults that are active; empty on drivers that cannot list them. */
    List<Integer> faultCodes(int chip);

    /** Has the listener told of each fault as it is raised, even while another call is under way. One a process. */
    void onFault(Consumer<Fault> listener);

    /** False on drivers that have no such flag. */
    boolean shareFlag(int chip);

    void setShareFlag(int chip, boolean on);

    /** Lets the two dies of a card go to different containers, on the whole node. */
    void allowSeparateDies();

    /** What in the node's set-up rules out vNPUs for containers on this chip. */
    Optional<String> whyCannotSplit(int chip);

    /** Empty on chips that cannot be split. */
    List<VirtualNpu> vnpus(int chip);

    /** Without a group, the hardware chooses one. */
    void createVnpu(int chip, int id, String template, Optional<Integer> group);

    void destroyVnpu(int chip, int id);

    /** {@code memoryMib} is the reported total, some of which the chip keeps for itself. */
    record Description(int card, String name, int aiCores, long memoryMib, String uuid, String pciBusId) {}

    record VirtualNpu(int id, String template, Optional<Integer> group) {
        /** The first of the 16 ids that a chip's vNPUs may have. */
        public static int firstId(int chip) {
            return 100 + 16 * chip;
        }
    }

    /** {@code severe} if its alarm is major or critical. */
    record Fault(int chip, int code, boolean severe) {}

    /** The worst alarm that is active. */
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
