package io.ascenddra.hdk;

import java.util.List;
import java.util.Optional;

/** Reads a chip's links. A link that the chip does not have is left out; any other failure throws {@link HdkException}. */
public interface Links {
    List<Status> status(int chip);

    /** Sums over the chip's ports, since it last started. Older drivers count each port in 32 bits. */
    Optional<HccsCounters> hccsCounters(int chip);

    Optional<RoceCounters> roceCounters(int chip);

    /**
     * Samples the HCCS and RoCE links of every chip in a child process, so no other call waits. It blocks its caller for
     * 100 ms a link, plus the library's start.
     */
    List<Bandwidth> sampleBandwidth();

    /** HCCS and UB connect the chips of a server or super-pod. RoCE is the chip's own network port. */
    enum Kind {
        HCCS,
        UB,
        ROCE
    }

    /** {@code DEGRADED} means that only some ports are up. HCCS reports any bad port as {@code DOWN}. */
    enum State {
        UP,
        DEGRADED,
        DOWN
    }

    record Status(Kind kind, State state) {}

    record HccsCounters(long sentPackets, long receivedPackets, long crcErrors, long retries) {}

    /** The pauses are PFC frames. */
    record RoceCounters(
            long sentBytes,
            long receivedBytes,
            long fcsErrors,
            long sendErrors,
            long receiveErrors,
            long retries,
            long sentPauses,
            long receivedPauses,
            long receivedCnps) {}

    record Bandwidth(int chip, Kind kind, long sentBytesPerSecond, long receivedBytesPerSecond) {}
}
