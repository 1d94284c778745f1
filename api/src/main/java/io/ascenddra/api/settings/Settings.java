package io.ascenddra.api.settings;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import io.ascenddra.api.Bytes;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.catalog.Catalog;
import io.ascenddra.api.catalog.Model;
import io.ascenddra.api.device.Capacity;
import io.ascenddra.api.input.Checks;
import io.ascenddra.api.node.Chip;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The administrator's settings, which the plugin and the controller both read. {@code defaults.yaml} explains each key.
 *
 * @param models the chip catalogue: the built-in one with the administrator's changes applied
 */
public record Settings(
        Steering steering,
        String hostRoot,
        String kubeletDir,
        String cdiDir,
        String stateDir,
        List<ExtraMount> extraMounts,
        Shares shares,
        Spare spare,
        Health health,
        Reservation reservation,
        Switch preemption,
        Switch consolidation,
        List<FixedChips> fixedChips,
        List<Oversell> oversell,
        Billing billing,
        List<Price> prices,
        Map<String, Model> models,
        Legacy legacy) {

    public Settings {
        Checks.absolutePath("hostRoot", hostRoot);
        Checks.absolutePath("kubeletDir", kubeletDir);
        Checks.absolutePath("cdiDir", cdiDir);
        Checks.absolutePath("stateDir", stateDir);
        Catalog.check(models);
        Price.check(prices, models.keySet());
        new FixedChipsValidator(new Catalog(models)).check(fixedChips);
        Oversell.refuseOverlaps(oversell);
        legacy.check(new Catalog(models));
    }

    public enum Steering {
        AUTO,
        TRUE,
        FALSE;

        /** YAML reads two of the values as booleans. */
        @JsonCreator
        static Steering parse(Object value) {
            return Stream.of(values())
                    .filter(steering -> steering.toString().equals(value.toString()))
                    .findFirst()
                    .orElseThrow(() -> new RefusedException("expected auto, true or false, not " + value));
        }

        @JsonValue
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public record ExtraMount(String hostPath, String containerPath, boolean writable) {
        public ExtraMount {
            Checks.absolutePath("hostPath", hostPath);
            Checks.absolutePath("containerPath", containerPath);
        }
    }

    public record Shares(Bytes processReserve, int maxProcesses) {
        public Shares {
            Checks.between("maxProcesses", maxProcesses, 1, 63);
        }
    }

    public record Spare(boolean enabled, int windowSeconds, int marginPercent, int graceSeconds) {
        public Spare {
            Checks.between("windowSeconds", windowSeconds, 1, 86_400);
            Checks.between("marginPercent", marginPercent, 0, 90);
            // A prepare waits for it, and the kubelet gives up after 45 s, of which creating a vNPU can take 9.
            Checks.between("graceSeconds", graceSeconds, 0, 30);
        }

        /** What a chip offers of this many unused bytes. */
        public Bytes offerOf(Chip chip, long unused) {
            return new Bytes(Math.max(0, unused - chip.memory().count() * marginPercent / 100))
                    .roundedDownTo(Bytes.GIB);
        }
    }

    public record Health(
            boolean evict,
            int recoverySeconds,
            int hangSeconds,
            List<String> ignoredCodes,
            boolean autoReset,
            int autoResetsPerDay) {
        public Health {
            Checks.between("recoverySeconds", recoverySeconds, 0, 86_400);
            Checks.between("hangSeconds", hangSeconds, 1, 3600);
            Checks.between("autoResetsPerDay", autoResetsPerDay, 1, 24);
            for (String code : ignoredCodes) {
                if (!code.matches("(0[xX])?\\p{XDigit}{8}")) {
                    throw new RefusedException(
                            "ignoredCodes has '%s'; write a fault code as 8 hexadecimal digits in quotes, such as \"81078603\""
                                    .formatted(code));
                }
            }
        }

        public boolean ignores(int code) {
            return ignoredCodes.stream()
                    .anyMatch(text -> Integer.parseUnsignedInt(text.substring(text.length() - 8), 16) == code);
        }
    }

    public record Reservation(int afterSeconds) {
        public Reservation {
            Checks.between("afterSeconds", afterSeconds, 0, 31_536_000);
        }
    }

    public record Switch(boolean enabled) {}

    /** With the other's health and prices, which are the settings that can change while a program runs. */
    public Settings following(Settings other) {
        return new Settings(
                steering,
                hostRoot,
                kubeletDir,
                cdiDir,
                stateDir,
                extraMounts,
                shares,
                spare,
                other.health,
                reservation,
                preemption,
                consolidation,
                fixedChips,
                oversell,
                billing,
                other.prices,
                models,
                legacy);
    }

    public Catalog catalog() {
        return new Catalog(models);
    }

    public Optional<FixedChips> fixed(String node, int chip) {
        return fixedChips.stream().filter(fixed -> fixed.covers(node, chip)).findFirst();
    }

    /** The cores that the chip's shares may have together. One share never has more than the chip's own. */
    public int coresOnOffer(String node, int chip) {
        return oversell.stream()
                .filter(entry -> entry.covers(node) && fixed(node, chip).isEmpty())
                .findFirst()
                .map(entry -> (int) Math.round(entry.cores() * Capacity.CORES_PER_CHIP))
                .orElse(Capacity.CORES_PER_CHIP);
    }
}
