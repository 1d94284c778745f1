package io.ascenddra.hdk;

import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Brings the library's fault events to Java. Its callback has no context and comes on a thread that the JVM does not
 * know, so it only writes to a pipe, of which the process has one.
 */
final class FaultEvents {
    private static int pipe = -1;
    private static volatile Consumer<int[]> listener = event -> {};

    private FaultEvents() {}

    /** The listener gets what {@link Dcmi#nextFault} returns, in place of any listener before it. */
    static synchronized void subscribe(long library, Consumer<int[]> newListener) {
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
        Dcmi.subscribe(library);
    }
}
