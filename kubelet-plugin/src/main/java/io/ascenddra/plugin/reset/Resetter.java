package io.ascenddra.plugin.reset;

import io.ascenddra.api.node.Reset;
import io.ascenddra.api.node.Reset.Phase;
import io.ascenddra.hdk.Hdk;
import io.ascenddra.hdk.HdkException;
import io.ascenddra.plugin.hardware.Hardware;
import io.ascenddra.plugin.ledger.Entry;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Takes a reset through its phases. Each phase is recorded before its work begins, so the next process can continue after
 * a crash. The HDK is called only by the process that recorded {@code RESETTING}, and so at most once.
 */
final class Resetter {
    /** Twice what Huawei's device plugin allows. */
    static final Duration LONGEST_BOOT = Duration.ofMinutes(5);

    /** After this long the operator has stopped waiting, and would not expect the chips to go down. */
    private static final Duration INTENT_EXPIRY = Duration.ofMinutes(10);

    /** The longest grace period of a borrower, and as long again for the driver to let go of its processes. */
    private static final Duration LONGEST_RECALL = Duration.ofMinutes(1);

    private static final Set<Integer> REJECTIONS =
            Set.of(HdkException.BUSY, HdkException.NOT_PERMITTED, HdkException.NOT_SUPPORTED);

    private final Hardware hardware;
    private final ResetLog log;
    private final IdleCheck idle;
    private final InstantSource clock;
    private final Consumer<Reset> onPhase;
    private boolean stopped;
    private @Nullable BorrowerWait borrowerWait;

    /** It counts from the recalls, which can come long after the request if the plugin was down. */
    private record BorrowerWait(String resetId, Instant until) {}

    /** {@code onPhase} runs after each phase has been recorded. */
    Resetter(ResetLog log, IdleCheck idle, InstantSource clock, Consumer<Reset> onPhase) {
        hardware = idle.hardware();
        this.log = log;
        this.idle = idle;
        this.clock = clock;
        this.onPhase = onPhase;
    }

    synchronized void stop() {
        stopped = true;
    }

    /** From here on the chips take no prepare. */
    void begin(Reset intent) throws IOException {
        log.record(intent);
        onPhase.accept(intent);
    }

    void advance(Reset reset) throws IOException {
        switch (reset.phase()) {
            case PREPARING -> prepare(reset);
            case RESETTING -> resumeAfterCrash(reset);
            case BOOTING -> awaitBoot(reset);
            default -> throw new IllegalArgumentException("the reset has ended: " + reset);
        }
    }

    private void prepare(Reset reset) throws IOException {
        if (hasLasted(reset, INTENT_EXPIRY)) {
            enter(Phase.REFUSED, reset, "the plugin was down for too long after it took the request; try again");
            return;
        }
        List<Entry> borrowers = idle.lender().borrowersOf(reset.chips());
        // A claim may have been prepared between the first check and the intent.
        Optional<String> inUse = idle.obstacleTo(reset);
        if (inUse.isEmpty() && !borrowers.isEmpty()) {
            for (Entry borrower : borrowers) {
                idle.lender().recallForReset(borrower);
            }
            startBorrowerWait(reset);
            return;
        }
        if (inUse.isPresent() && awaitsBorrowers(reset)) {
            return;
        }
        Optional<String> obstacle = inUse.or(() -> destroyVnpus(reset));
        if (obstacle.isPresent()) {
            enter(Phase.REFUSED, reset, obstacle.get());
        } else {
            callDriver(reset);
        }
    }

    /** The ledger shows the recalls after a restart. The driver can list a process after its entry is gone. */
    private boolean awaitsBorrowers(Reset reset) {
        if (borrowerWait != null && borrowerWait.resetId.equals(reset.id())) {
            return !clock.instant().isAfter(borrowerWait.until);
        }
        boolean recalled = idle.lender().hasRecalledBorrower(reset.chips());
        if (recalled) {
            startBorrowerWait(reset);
        }
        return recalled;
    }

    private void startBorrowerWait(Reset reset) {
        borrowerWait = new BorrowerWait(reset.id(), clock.instant().plus(LONGEST_RECALL));
    }

    private synchronized void callDriver(Reset reset) throws IOException {
        if (stopped) {
            return;
        }
        enter(Phase.RESETTING, reset, null);
        try {
            hardware.hdk().reset(reset.chip());
            enter(Phase.BOOTING, reset, null);
        } catch (HdkException e) {
            // After any other error, such as a timeout, the chips may have gone down.
            enter(REJECTIONS.contains(e.code()) ? Phase.FAILED : Phase.BOOTING, reset, e.getMessage());
        }
    }

    /** Returns the first failure. A chip that does not answer keeps its vNPUs, which must not prevent its reset. */
    private Optional<String> destroyVnpus(Reset reset) {
        for (int chip : reset.chips()) {
            for (Hdk.VirtualNpu vnpu : vnpusOf(chip)) {
                try {
                    hardware.hdk().destroyVnpu(chip, vnpu.id());
                } catch (HdkException e) {
                    // The last destroy on a 910B can fail with the vNPU already gone.
                    if (vnpusOf(chip).contains(vnpu)) {
                        return Optional.of("cannot destroy vNPU %d of chip %d: %s; stop what uses it, and try again"
                                .formatted(vnpu.id(), chip, e.getMessage()));
                    }
                }
            }
        }
        return Optional.empty();
    }

    private List<Hdk.VirtualNpu> vnpusOf(int chip) {
        return hardware.tryListVnpus(chip).orElse(List.of());
    }

    private void resumeAfterCrash(Reset reset) throws IOException {
        if (chipsDown(reset).isEmpty()) {
            enter(
                    Phase.FAILED,
                    reset,
                    "the plugin was interrupted as it called the driver. The chips are up, but may not have been reset; if they still need it, try again");
        } else {
            enter(Phase.BOOTING, reset, null);
        }
    }

    private void awaitBoot(Reset reset) throws IOException {
        List<Integer> down = chipsDown(reset);
        String failure = reset.message();
        if (down.isEmpty()) {
            if (failure == null && idle.hasFailed(reset.chip())) {
                failure = "chip %d has booted, but still has a fault; have it looked at".formatted(reset.chip());
            }
            enter(failure == null ? Phase.SUCCEEDED : Phase.FAILED, reset, failure);
        } else if (hasLasted(reset, LONGEST_BOOT)) {
            enter(
                    Phase.FAILED,
                    reset,
                    "%schips %s have not booted in %d minutes; drain the node and power-cycle it"
                            .formatted(failure == null ? "" : failure + ", and ", down, LONGEST_BOOT.toMinutes()));
        }
    }

    /** A process that started while a chip was down does not know the chip, and restarts once it answers. */
    private List<Integer> chipsDown(Reset reset) {
        return reset.chips().stream().filter(chip -> !hasBooted(chip)).toList();
    }

    private boolean hasBooted(int chip) {
        try {
            return hardware.hdk().hasBooted(chip);
        } catch (HdkException e) {
            return false;
        }
    }

    private boolean hasLasted(Reset reset, Duration limit) {
        return clock.instant().isAfter(reset.sinceInstant().plus(limit));
    }

    private void enter(Phase phase, Reset reset, @Nullable String message) throws IOException {
        Reset next = reset.in(phase, clock.instant(), message);
        log.record(next);
        onPhase.accept(next);
    }
}
