package io.ascenddra.plugin.shares;

import io.ascenddra.api.Bytes;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;

/**
 * The latest allocation or process that a share's shim refused; {@code docs/concepts/shim.md} has the format. The file is
 * untrusted, so only numbers are taken from it.
 *
 * @param used and {@code limit} are bytes or processes, by the cause
 */
public record Refusal(Cause cause, long requested, long used, long limit) {
    private static final byte[] HEADER = {'R', 'F', 'S', 'D', 1, 0, 0, 0};
    private static final int LENGTH = 40;

    /** In the order of their codes, which start at 1. */
    public enum Cause {
        MEMORY,
        SHARE_PROCESSES,
        CHIP_PROCESSES
    }

    /** Empty if the file is damaged, or if the share runs a shim that does not write it. */
    public static Optional<Refusal> read(Path file) {
        byte[] bytes;
        try (InputStream in = Files.newInputStream(file)) {
            bytes = in.readNBytes(LENGTH);
        } catch (IOException e) {
            return Optional.empty();
        }
        if (bytes.length < LENGTH || !Arrays.equals(bytes, 0, HEADER.length, HEADER, 0, HEADER.length)) {
            return Optional.empty();
        }
        ByteBuffer content = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        long code = content.getLong(8);
        return code < 1 || code > Cause.values().length
                ? Optional.empty()
                : Optional.of(new Refusal(
                        Cause.values()[(int) code - 1], content.getLong(16), content.getLong(24), content.getLong(32)));
    }

    /** What was refused, and the remedy. */
    public String describe() {
        return switch (cause) {
            case MEMORY ->
                "an allocation of %s was refused, with %s of the quota of %s in use; use less, or request more NPU memory"
                        .formatted(size(requested), size(used), size(limit));
            case SHARE_PROCESSES ->
                "a process was refused, with %d running and a limit of %d; stop one, or raise capacity.requests.processes"
                        .formatted(used, limit);
            case CHIP_PROCESSES ->
                "a process was refused, with %d running, %d guaranteed and none spare on the chip; stop one, or raise capacity.requests.processes"
                        .formatted(used, limit);
        };
    }

    /** Rounded up to MiB. The shim's numbers are unsigned. */
    private static String size(long bytes) {
        return bytes < 0 || bytes > 1L << 60
                ? "over 1Ei"
                : new Bytes(bytes).roundedUpTo(Bytes.MIB).toString();
    }
}
