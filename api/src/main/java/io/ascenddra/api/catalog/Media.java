package io.ascenddra.api.catalog;

import io.ascenddra.api.input.Checks;
import java.util.stream.IntStream;

/** Counts of the media (DVPP) units, by the vendor's names. */
public record Media(int vpc, int venc, int vdec, int jpegd, int jpege) {
    public static final Media NONE = new Media(0, 0, 0, 0, 0);

    public Media {
        IntStream.of(vpc, venc, vdec, jpegd, jpege).forEach(count -> Checks.between("a count", count, 0, 1024));
    }
}
