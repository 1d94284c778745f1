package io.ascenddra.api.catalog;

import com.fasterxml.jackson.annotation.JsonValue;
import io.ascenddra.api.Bytes;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.input.Checks;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A size of vNPU that the HDK can create.
 *
 * @param memoryPercent the percentage of the chip's allocatable memory that the vNPU gets
 * @param onlyWithAiCores if set, only chips with this many AI cores support the template
 */
public record Template(
        String name,
        int aiCores,
        int aiCpus,
        AiCpuLevel aiCpuLevel,
        double memoryPercent,
        Media media,
        @Nullable Integer onlyWithAiCores) {

    private static final Pattern NAME = Pattern.compile("[a-z0-9]+(_[a-z0-9]+)*");

    public Template {
        if (name.length() > 16 || !NAME.matcher(name).matches()) {
            throw new RefusedException(
                    "name is '%s'; the HDK's names have up to 16 lower-case letters, digits and _".formatted(name));
        }
        Checks.between("aiCores", aiCores, 1, 1024);
        Checks.between("aiCpus", aiCpus, 0, 1024);
        Checks.between("memoryPercent", memoryPercent, 1, 100);
    }

    public enum AiCpuLevel {
        LOW,
        HIGH;

        @JsonValue
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public Bytes memoryOf(Bytes chipMemory) {
        return new Bytes((long) (chipMemory.count() * memoryPercent / 100)).roundedDownTo(Bytes.MIB);
    }
}
