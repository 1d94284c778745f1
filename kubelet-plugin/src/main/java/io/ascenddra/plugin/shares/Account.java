package io.ascenddra.plugin.shares;

import io.ascenddra.api.Bytes;
import io.ascenddra.api.usage.DeviceUsage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The usage that a share's processes report in its account file; {@code docs/concepts/shim.md} has the format. The file is
 * untrusted, so the reader takes a fixed number of bytes, never blocks on a lock, and clamps each value.
 *
 * @param memory null if a process is updating it
 */
public record Account(@Nullable Long memory, DeviceUsage.Tally tally) {
    private static final byte[] HEADER = {'A', 'D', 'R', 'A', 'A', 'C', 'C', 'T', 1, 0, 0, 0, 64, 0, 0, 0};
    private static final int SLOTS = 64;
    private static final int REFUSALS_AT = 528;
    private static final int TIMES_AT = 536;

    /** Only one thread at a time may read a file, because file locks belong to the process. */
    public static Account read(Path file, Bytes limit) throws IOException {
        ByteBuffer content =
                ByteBuffer.allocate(TIMES_AT + 2 * Long.BYTES * SLOTS).order(ByteOrder.LITTLE_ENDIAN);
        Long memory;
        // Java can test a lock only by taking it. Holding the guard lock keeps the share's processes from seeing that.
        try (FileChannel channel = FileChannel.open(file);
                FileLock guard = channel.tryLock(0, 1, true)) {
            channel.read(content, 0);
            if (!Arrays.equals(content.array(), 0, HEADER.length, HEADER, 0, HEADER.length)) {
                return new Account(0L, new DeviceUsage.Tally(0, 0, 0));
            }
            memory = guard == null ? null : memoryOfLiveProcesses(channel, content, limit.count());
        }
        return new Account(
                memory,
                new DeviceUsage.Tally(
                        seconds(content, TIMES_AT),
                        seconds(content, TIMES_AT + Long.BYTES),
                        amount(content, REFUSALS_AT)));
    }

    private static long memoryOfLiveProcesses(FileChannel channel, ByteBuffer content, long limit) throws IOException {
        long held = 0;
        for (int at = HEADER.length; at < REFUSALS_AT; at += Long.BYTES) {
            long bytes = Math.min(limit, amount(content, at));
            if (bytes > 0) {
                try (FileLock vacant = channel.tryLock(at, 1, true)) {
                    held += vacant == null ? bytes : 0;
                }
            }
        }
        return Math.min(limit, held);
    }

    private static double seconds(ByteBuffer content, int first) {
        return IntStream.range(0, SLOTS)
                .mapToDouble(slot -> amount(content, first + 2 * Long.BYTES * slot) / 1e9)
                .sum();
    }

    private static long amount(ByteBuffer content, int at) {
        return Math.max(0, content.getLong(at));
    }
}
