package io.ascenddra.cli.doctor;

import io.ascenddra.api.Bytes;
import io.ascenddra.api.device.DeviceType;
import io.ascenddra.cli.doctor.ProbeLog.Run;
import io.ascenddra.cli.doctor.SmokeCase.Role;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Judges what the driver assumes of real hardware, from the logs of the smoke test's pods.
 *
 * @param logs of the pods that started
 */
record Assumptions(Map<SmokeCase, ProbeLog> logs, Bytes processReserve) {
    private static final String REPORT_IT = "attach the smoke test's report to a bug";

    List<Finding> judge() {
        List<Finding> findings = new ArrayList<>();
        logs.forEach((pod, log) ->
                pod.judge(log, onCard(), processReserve).forEach(finding -> findings.add(pod.labelled(finding))));
        findings.addAll(twoProcesses());
        findings.addAll(shareFlag());
        findings.add(staleMemory());
        return findings;
    }

    private List<Finding> twoProcesses() {
        Optional<ProbeLog> card = pod(Role.CARD).map(logs::get).filter(log -> onCard().isPresent());
        if (card.isEmpty()) {
            return Stream.of("process reserve", "overlap")
                    .map(check -> Finding.skip(check, "it needs a card that works"))
                    .toList();
        }
        ProbeLog log = card.get();
        return firstFailure(log, "alone", "neighbour", "beside")
                .map(failure ->
                        List.of(Finding.fail("overlap", "two processes could not use one card: " + failure, REPORT_IT)))
                .orElseGet(() -> {
                    Run alone = log.step("alone").orElseThrow();
                    Run beside = log.step("beside").orElseThrow();
                    return List.of(reserve(alone, log.step("neighbour").orElseThrow(), beside), overlap(alone, beside));
                });
    }

    /** The memory that a second process takes from the chip without having allocated it. */
    private Finding reserve(Run alone, Run neighbour, Run beside) {
        long taken =
                alone.freeBytes() + alone.heldBytes() - beside.freeBytes() - beside.heldBytes() - neighbour.heldBytes();
        long mib = Math.max(0, (taken + Bytes.MIB.count() - 1) / Bytes.MIB.count());
        String detail =
                "a process took %dMi beyond its allocations, and a share is charged %s".formatted(mib, processReserve);
        return taken <= processReserve.count()
                ? Finding.ok("process reserve", detail)
                : Finding.fail(
                        "process reserve",
                        detail,
                        "set shares.processReserve to %dMi or more, or shares can exhaust their chip".formatted(mib));
    }

    /** The shim is written for both. It does assume that a switch between processes costs little. */
    private static Finding overlap(Run alone, Run beside) {
        long percent = Math.round(100 * beside.busy() / alone.busy());
        String kept = "beside another, a process kept %d%% of its speed".formatted(percent);
        if (percent < 35) {
            return Finding.warn(
                    "overlap",
                    kept + ", where taking turns leaves half",
                    "expect shares to do less than they bought; " + REPORT_IT);
        }
        if (alone.cores() == 0) {
            return Finding.skip(
                    "overlap",
                    kept + "; this torch_npu or chip cannot limit the cores, so kernels had no room to overlap");
        }
        return Finding.ok("overlap", (percent >= 80 ? "kernels run side by side: " : "kernels take turns: ") + kept);
    }

    private List<Finding> shareFlag() {
        Optional<SmokeCase> tenant = pod(Role.TENANT)
                .filter(pod -> run(pod, "within").filter(Run::worked).isPresent());
        if (tenant.isEmpty()) {
            return List.of(
                    Finding.skip("share flag", "it needs a share that works, and room for a second on its chip"));
        }
        Optional<String> failure = tenant.map(logs::get).flatMap(log -> firstFailure(log, "neighbour", "beside"));
        if (failure.isPresent()) {
            return List.of(Finding.fail(
                    "share flag",
                    "two containers could not use one chip: " + failure.get(),
                    "turn off the model's shares in the settings, and " + REPORT_IT));
        }
        double busy = run(tenant.get(), "beside").orElseThrow().busy();
        return Stream.concat(
                        Stream.of(Finding.ok("share flag", "two containers used one chip at once")),
                        onCard().map(card -> tenant.get().compute("busy neighbour", 100 * busy / card.busy())).stream())
                .toList();
    }

    /** Every pod marks all its memory, and the first card's is the whole chip. */
    private Finding staleMemory() {
        Optional<SmokeCase> writer = pod(Role.CARD).filter(this::hasFilled);
        List<SmokeCase> readers = logs.keySet().stream()
                .filter(pod -> pod.role() == Role.READER || pod.device().type() == DeviceType.SHARE)
                .filter(pod -> hasFilled(pod)
                        && writer.filter(first ->
                                        first.device().chip() == pod.device().chip())
                                .isPresent())
                .toList();
        if (readers.isEmpty()) {
            return Finding.skip("stale memory", "it needs a card that works, and a later tenant of its chip");
        }
        List<String> found = new ArrayList<>();
        for (SmokeCase reader : readers) {
            long marked = run(reader, "fill").orElseThrow().markedBytes();
            if (marked > 0) {
                found.add("%s of a later %s"
                        .formatted(new Bytes(marked), reader.device().type()));
            }
        }
        return found.isEmpty()
                ? Finding.ok("stale memory", "a new tenant found nothing of what the last one wrote")
                : Finding.warn(
                        "stale memory",
                        "an earlier tenant's data was in " + String.join(" and ", found),
                        "give tenants who do not trust each other separate nodes, or have workloads overwrite their memory");
    }

    private boolean hasFilled(SmokeCase pod) {
        return run(pod, "fill").filter(fill -> fill.usableBytes() > 0).isPresent();
    }

    private static Optional<String> firstFailure(ProbeLog log, String... steps) {
        return Stream.of(steps)
                .filter(step -> log.step(step).filter(Run::worked).isEmpty())
                .findFirst()
                .map(log::failure);
    }

    private Optional<Run> onCard() {
        return pod(Role.CARD).flatMap(card -> run(card, "within")).filter(Run::worked);
    }

    private Optional<SmokeCase> pod(Role role) {
        return logs.keySet().stream().filter(pod -> pod.role() == role).findFirst();
    }

    private Optional<Run> run(SmokeCase pod, String step) {
        return Optional.ofNullable(logs.get(pod)).flatMap(log -> log.step(step));
    }
}
