package io.ascenddra.hdk;

import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Delivers DCMI's fault events to Java. The callback has no context argument and runs on a thread that is not attached
 * to the JVM, so it only writes to a process-wide pipe.
 */
final class FaultEvents {
    private static int pipe = -1;
    private static volatile Consumer<int[]> listener = event -> {};

    private FaultEvents() {}

    /** Replaces any earlier listener. Each event has the layout that {@link Dcmi#nextFault} returns. */
    static synchronized void subscribe(long library, boolean v2, Consumer<int[]> newListener) {
        listener = newListener;
        if (pipe < 0) {
            int readEnd = Dcmi.openFaultPipe(library);
            pipe = readEnd;
            Thread reader = new Thread(
                    () -> Stream.generate(() -> Dcmi.nextFault(readEnd)).forEach(event -> listener.accept(event)),
                    "faults");
            reader.setDaemon(true);
            reader.start();
        }
        Dcmi.subscribe(library, v2);
    }
}
