package io.ascenddra.plugin.metrics;

import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import io.ascenddra.api.usage.DeviceUsage;
import io.ascenddra.api.usage.Use;
import io.ascenddra.daemon.EventSpec;
import io.ascenddra.plugin.ledger.Grant;
import io.ascenddra.plugin.ledger.Ledger;
import io.ascenddra.plugin.ledger.Reservation;
import io.ascenddra.plugin.shares.Account;
import io.ascenddra.plugin.shares.ShareFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads each share's account file, and caches the latest sample. */
public final class ShareSampler {
    private static final Logger LOG = LoggerFactory.getLogger(ShareSampler.class);

    private final Path stateDir;
    private final RefusalReporter refusals;
    private final Interner<Path> fileMonitors = Interners.newWeakInterner();
    private volatile Map<Path, Sample> samples = Map.of();

    record Sample(long nanos, Use use, DeviceUsage.Tally tally) {}

    private ShareSampler(Path stateDir, RefusalReporter refusals) {
        this.stateDir = stateDir;
        this.refusals = refusals;
    }

    /** From now on it also reads each account as its claim is released, so it must exist before the first unprepare. */
    public static ShareSampler of(Path stateDir, Ledger ledger, Consumer<EventSpec> events, InstantSource clock) {
        ShareSampler sampler = new ShareSampler(stateDir, new RefusalReporter(stateDir, events, clock));
        ledger.onRelease(entry -> Reservation.of(entry).forEach(share -> sampler.read(share, true)));
        return sampler;
    }

    Map<RefusalReporter.Tenant, Instant> recentRefusals() {
        return refusals.recent();
    }

    Optional<Sample> of(Reservation share) {
        return Optional.ofNullable(samples.get(file(share)));
    }

    void sample(List<Reservation> reservations) {
        Map<Path, Sample> taken = new HashMap<>();
        for (Reservation reservation : reservations) {
            Path file = file(reservation);
            read(reservation, false)
                    .ifPresent(account -> taken.put(file, next(samples.get(file), account, System.nanoTime())));
        }
        samples = taken;
    }

    /**
     * One thread reads a file at a time, because file locks belong to the process. Other files do not wait for it: a
     * container that holds a lease on its file delays each open by 45 s, and a release holds the preparer's lock.
     */
    private Optional<Account> read(Reservation reservation, boolean ends) {
        if (!(reservation.item().grant() instanceof Grant.Share share)) {
            return Optional.empty();
        }
        try {
            synchronized (fileMonitors.intern(file(reservation))) {
                Account account = Account.read(file(reservation), share.size().memory());
                refusals.observe(reservation, account.tally().refusals(), ends);
                return Optional.of(account);
            }
        } catch (IOException e) {
            LOG.debug("cannot read {}; the share may be in a prepare or an unprepare", file(reservation), e);
            return Optional.empty();
        }
    }

    static Sample next(@Nullable Sample last, Account account, long nanos) {
        if (last == null) {
            return new Sample(nanos, new Use(null, account.memory()), account.tally());
        }
        double held =
                (account.tally().heldSeconds() - last.tally.heldSeconds()) / (Math.max(1, nanos - last.nanos) / 1e9);
        Long memory = account.memory() == null ? last.use.memory() : account.memory();
        return new Sample(nanos, new Use(100 * Math.max(0, Math.min(1, held)), memory), account.tally());
    }

    private Path file(Reservation share) {
        return ShareFiles.accountOf(stateDir, share.entry().uid(), share.index());
    }
}
