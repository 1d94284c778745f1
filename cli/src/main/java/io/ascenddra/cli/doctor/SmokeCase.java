package io.ascenddra.cli.doctor;

import io.ascenddra.api.Bytes;
import io.ascenddra.api.claim.ShareSize;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.device.DeviceType;
import io.ascenddra.cli.doctor.ProbeLog.Run;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * One pod of the smoke test, and the verdict on its limits.
 *
 * @param size what its claim requests
 * @param chips a condition on the attribute {@code index}, such as {@code == 3}; empty for any chip
 */
record SmokeCase(Role role, DeviceName device, ShareSize size, Bytes chipMemory, String chips) {
    private static final ShareSize SHARE = new ShareSize(25, Bytes.mib(2048));
    private static final int OUT_OF_MEMORY = 207001;

    /** The probe's smallest piece of memory, and what torch_npu keeps beside the pieces. */
    private static final Bytes SLACK = Bytes.mib(64);

    /** What {@code probe.sh} does. */
    enum Role {
        /** Fills its memory, works within its limits, and asks for more. */
        LIMITS,
        /** The same, and then runs two processes at once. */
        CARD,
        /** The same as {@link #LIMITS}, and then works beside a second container with a share of the same chip. */
        TENANT,
        /** Only fills its memory. */
        READER;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    static SmokeCase of(Role role, PublishedDevice device, Bytes chipMemory, String chips) {
        return new SmokeCase(
                role,
                device.name(),
                device.name() instanceof DeviceName.Share ? SHARE : device.size(),
                chipMemory,
                chips);
    }

    String check() {
        return role == Role.READER ? "smoke second card" : "smoke " + device.type();
    }

    /** Names the template, since there is a case for each. */
    Finding labelled(Finding finding) {
        return device instanceof DeviceName.Partition vnpu
                ? new Finding(
                        finding.result(),
                        finding.check(),
                        finding.detail() + " (" + vnpu.template() + ")",
                        finding.remedy())
                : finding;
    }

    List<Finding> judge(ProbeLog log, Optional<Run> onCard, Bytes processReserve) {
        for (String step : role == Role.READER ? List.of("fill") : List.of("fill", "within", "beyond")) {
            if (log.step(step).isEmpty()) {
                return List.of(Finding.fail(
                        check(), log.failure(step), "use an image with sh, and torch_npu or this release's npu-burn"));
            }
            Run run = log.step(step).orElseThrow();
            if (step.equals("within") ? !run.worked() : step.equals("fill") && !run.succeeded()) {
                return List.of(Finding.fail(
                        check(),
                        log.failure(step),
                        "check that the image's CANN suits the driver, and that the runtime has CDI on"));
            }
        }
        if (role == Role.READER) {
            return List.of(Finding.ok(check(), "the chip served a card again"));
        }
        Run within = log.step("within").orElseThrow();
        List<Finding> findings = new ArrayList<>(List.of(
                memory(check(), within, log.step("beyond").orElseThrow()),
                usable(log.step("fill").orElseThrow(), processReserve)));
        if (device.type() == DeviceType.SHARE) {
            findings.add(onCard.map(card -> compute(check(), 100 * within.busy() / card.busy()))
                    .orElse(Finding.skip(check(), "its cap was not measured, for lack of a card to compare with")));
        }
        return findings;
    }

    private Finding usable(Run fill, Bytes processReserve) {
        boolean isShare = device.type() == DeviceType.SHARE;
        long missing = size.memory().count() - fill.usableBytes();
        String detail = "a %s could write %s of its %s"
                .formatted(device.type(), new Bytes(fill.usableBytes()).roundedDownTo(Bytes.MIB), size.memory());
        if (missing > SLACK.count() + (isShare ? processReserve.count() : 0)) {
            return Finding.fail(
                    "usable memory",
                    detail,
                    device.type() == DeviceType.PARTITION
                            ? "lower the template's memoryPercent in the settings"
                            : "raise the model's reservedMemory in the settings by "
                                    + new Bytes(missing).roundedDownTo(Bytes.MIB));
        }
        return isShare && missing < 0
                ? Finding.fail(
                        "usable memory", detail, "do not rely on a share's quota; report it with the version of CANN")
                : Finding.ok("usable memory", detail);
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
    Finding compute(String check, double percent) {
        String detail = "a fixed share of %d%% did %d%% of a card's work".formatted(size.cores(), Math.round(percent));
        return percent <= size.cores() + 20 && percent >= size.cores() / 3.0
                ? Finding.ok(check, detail)
                : Finding.fail(
                        check, detail, "run it again on a quiet node; if it stays, report it with the version of CANN");
    }
}
