package io.ascenddra.cli.doctor;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import io.ascenddra.api.Bytes;
import io.ascenddra.api.claim.ShareSize;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.device.DeviceType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * One pod of the smoke test, and the verdict on what it printed.
 *
 * @param size what its claim requests
 */
record SmokeCase(DeviceName device, ShareSize size, Bytes chipMemory) {
    private static final ShareSize SHARE = new ShareSize(25, Bytes.mib(2048));
    private static final int OUT_OF_MEMORY = 207001;

    /** One line of the probe. {@code busy} is work done in a second, in any unit. */
    @JsonIgnoreProperties(ignoreUnknown = true)
    record Run(int devices, long totalBytes, int error, double busy) {}

    static SmokeCase of(PublishedDevice device, Bytes chipMemory) {
        return new SmokeCase(
                device.name(), device.name() instanceof DeviceName.Share ? SHARE : device.size(), chipMemory);
    }

    /** The first run works within the limits, and the second asks for more memory than there is. */
    List<Finding> judge(List<Run> runs, Optional<Run> onCard) {
        String check = "smoke " + device.type();
        Run within = runs.get(0);
        if (within.error() != 0 || within.devices() != 1 || !(within.busy() > 0)) {
            return List.of(Finding.fail(
                    check,
                    "it saw %d devices and CANN error %d".formatted(within.devices(), within.error()),
                    "check that the image's CANN suits the driver, and that the runtime has CDI on"));
        }
        List<Finding> findings = new ArrayList<>(List.of(memory(check, within, runs.get(1))));
        if (device.type() == DeviceType.SHARE) {
            findings.add(onCard.map(card -> compute(check, 100 * within.busy() / card.busy()))
                    .orElse(new Finding(
                            Finding.Result.SKIP,
                            check,
                            "its cap was not measured, for lack of a card to compare with",
                            "")));
        }
        return findings;
    }

    private Finding memory(String check, Run within, Run beyond) {
        Bytes seen = new Bytes(within.totalBytes()).roundedDownTo(Bytes.MIB);
        String sizes = "it sees %s and was promised %s".formatted(seen, size.memory());
        if (seen.compareTo(size.memory()) < 0) {
            return Finding.fail(
                    check,
                    sizes,
                    "raise the model's reservedMemory, or lower its template's memoryPercent, in the settings");
        }
        boolean limited =
                switch (device.type()) {
                    case SHARE -> seen.equals(size.memory());
                    case PARTITION -> seen.compareTo(chipMemory) < 0;
                    default -> true;
                };
        if (!limited || beyond.error() != OUT_OF_MEMORY) {
            return Finding.fail(
                    check,
                    "%s; asking for more gave CANN code %d, not %d".formatted(sizes, beyond.error(), OUT_OF_MEMORY),
                    "do not rely on this limit; report it with the versions of CANN and the driver");
        }
        return Finding.ok(check, "it ran; %s; more was refused".formatted(sizes));
    }

    /** Wide bounds: this tells a cap from none, and is no benchmark. */
    private Finding compute(String check, double percent) {
        String detail = "a fixed share of %d%% did %d%% of a card's work".formatted(size.cores(), Math.round(percent));
        return percent <= size.cores() + 20 && percent >= size.cores() / 3.0
                ? Finding.ok(check, detail)
                : Finding.fail(
                        check, detail, "run it again on a quiet node; if it stays, report it with the version of CANN");
    }
}
