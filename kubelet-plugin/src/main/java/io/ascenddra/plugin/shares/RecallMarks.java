package io.ascenddra.plugin.shares;

import static io.ascenddra.api.device.Capacity.TENANTS_PER_CHIP;

import com.google.common.collect.Comparators;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Reads which loans the shims of one chip have recalled; {@code docs/concepts/shim.md} has the format. The slot files stay
 * open, because a container that takes a lease on its file would delay each open by 45 s.
 */
public final class RecallMarks implements Closeable {
    private static final int MARKS_AT = 4608;
    private static final int MARK_BYTES = 16;
    /** The length of a slot file with all its marks. */
    static final int END = MARKS_AT + TENANTS_PER_CHIP * MARK_BYTES;

    private final List<FileChannel> slots = new ArrayList<>();

    private RecallMarks() {}

    public static RecallMarks open(Path stateDir, int chip) throws IOException {
        RecallMarks marks = new RecallMarks();
        try {
            for (int slot = 0; slot < TENANTS_PER_CHIP; slot++) {
                marks.slots.add(FileChannel.open(ShareFiles.slotFile(stateDir, chip, slot)));
            }
            return marks;
        } catch (IOException e) {
            marks.close();
            throw e;
        }
    }

    /** How long ago each loan was first recalled, by its id. */
    public Map<Long, Duration> read() throws IOException {
        Map<Long, Duration> ages = new HashMap<>();
        for (FileChannel slot : slots) {
            ByteBuffer content =
                    ByteBuffer.allocate(TENANTS_PER_CHIP * MARK_BYTES).order(ByteOrder.LITTLE_ENDIAN);
            slot.read(content, MARKS_AT);
            for (int at = 0; at < content.capacity(); at += MARK_BYTES) {
                if (content.getLong(at) != 0) {
                    ages.merge(content.getLong(at), ageOf(content.getLong(at + Long.BYTES)), Comparators::max);
                }
            }
        }
        return ages;
    }

    /** On Linux {@code nanoTime} is CLOCK_MONOTONIC. A time from before a reboot can be in the future. */
    private static Duration ageOf(long monotonic) {
        return Duration.ofNanos(monotonic <= 0 ? 0 : Math.max(0, System.nanoTime() - monotonic));
    }

    @Override
    public void close() throws IOException {
        for (FileChannel slot : slots) {
            slot.close();
        }
    }
}
