package io.ascenddra.plugin;

import io.ascenddra.api.RefusedException;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.plugin.host.StorageCheck;
import io.ascenddra.plugin.kubelet.KubeletSockets;
import io.ascenddra.plugin.ledger.Ledger;
import io.ascenddra.plugin.recovery.StateDirMove;
import io.ascenddra.plugin.reset.ResetLog;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes the node over from the plugin's previous pod, which the DaemonSet deletes only once this one is ready. So this one
 * checks all that it can without the ledger, registers, and becomes ready. The kubelet's calls then wait for the old
 * pod to exit, instead of failing and being retried a minute later. A pod that fails a check leaves the old one serving.
 */
final class Handover {
    private static final Logger LOG = LoggerFactory.getLogger(Handover.class);
    private static final Duration POLL = Duration.ofMillis(20);
    private static final Duration LONGEST_REGISTRATION = Duration.ofSeconds(30);

    private final Settings settings;
    private final KubeletSockets sockets;
    private final StateDirMove move;
    private volatile boolean lockedOut;
    private volatile boolean over;
    private @Nullable Ledger ledger;

    Handover(Settings settings, KubeletSockets sockets, StateDirMove move) {
        this.settings = settings;
        this.sockets = sockets;
        this.move = move;
    }

    /** Until then the NpuNode is the previous pod's to write. */
    boolean mayReport() {
        return over || (!lockedOut && !sockets.hasPeer());
    }

    /** This pod must then neither discover the chips, of which some are down, nor have the previous one deleted. */
    boolean previousPodIsResetting(Instant now) {
        return ResetLog.mayBeBooting(Path.of(settings.stateDir()), now) && sockets.hasPeer();
    }

    /** Returns the ledger, locked and in the right folder, but not loaded. It can be called again after {@link #release}. */
    Ledger takeOver(Runnable otherChecks, Runnable markReady) throws IOException, InterruptedException {
        Path stateDir = Path.of(settings.stateDir());
        Ledger locked = Ledger.tryLock(stateDir).orElse(null);
        ledger = locked;
        lockedOut = locked == null;
        if (!mayReport()) {
            if (lockedOut) {
                Ledger.checkFormat(stateDir);
            }
            check();
            otherChecks.run();
            register();
            LOG.info("ready to take over from the previous pod");
            markReady.run();
        }
        locked = locked != null ? locked : Ledger.lock(stateDir);
        ledger = locked;
        lockedOut = false;
        move.run();
        over = true;
        return locked;
    }

    /** After a failed start, so that a pod that cannot serve never keeps the ledger from one that can. */
    void release() {
        over = false;
        try {
            if (ledger != null) {
                ledger.close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void check() throws IOException {
        move.check();
        StorageCheck storage = new StorageCheck(settings);
        storage.check();
        storage.stopReason().ifPresent(reason -> {
            throw new RefusedException(reason);
        });
    }

    private void register() throws IOException, InterruptedException {
        sockets.open();
        long started = System.nanoTime();
        while (!sockets.isRegistered()) {
            if (System.nanoTime() - started > LONGEST_REGISTRATION.toNanos()) {
                throw new RefusedException(KubeletSockets.NOT_REGISTERED);
            }
            Thread.sleep(POLL.toMillis());
        }
    }
}
