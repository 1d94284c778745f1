package io.ascenddra.plugin.metrics;

import io.ascenddra.api.usage.DeviceUsage;
import io.ascenddra.api.usage.Use;
import io.ascenddra.plugin.ledger.Grant;
import io.ascenddra.plugin.ledger.Reservation;
import io.ascenddra.plugin.shares.Account;
import io.ascenddra.plugin.shares.ShareFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads each share's account file, and caches the latest sample. */
final class ShareSampler {
    private static final Logger LOG = LoggerFactory.getLogger(ShareSampler.class);

    private final Path stateDir;
    private volatile Map<Path, Sample> samples = Map.of();

    record Sample(long nanos, Use use, DeviceUsage.Tally tally) {}

    ShareSampler(Path stateDir) {
        this.stateDir = stateDir;
    }

    Optional<Sample> of(Reservation share) {
        return Optional.ofNullable(samples.get(file(share)));
    }

    void sample(List<Reservation> reservations) {
        Map<Path, Sample> taken = new HashMap<>();
        for (Reservation reservation : reservations) {
            if (reservation.item().grant() instanceof Grant.Share share) {
                Path file = file(reservation);
                try {
                    taken.put(
                            file,
                            next(
                                    samples.get(file),
                                    Account.read(file, share.size().memory()),
                                    System.nanoTime()));
                } catch (IOException e) {
                    LOG.debug("cannot read {}; the share may be in a prepare or an unprepare", file, e);
                }
            }
        }
        samples = taken;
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
