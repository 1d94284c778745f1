package io.ascenddra.plugin.prepare;

import io.ascenddra.api.settings.Settings;
import io.ascenddra.cdi.SpecDirectory;
import io.ascenddra.plugin.edits.ClaimSpecs;
import io.ascenddra.plugin.edits.DriverEdits;
import io.ascenddra.plugin.hardware.Hardware;
import io.ascenddra.plugin.ledger.Entry;
import io.ascenddra.plugin.ledger.Ledger;
import io.ascenddra.plugin.shares.ShareFiles;
import io.ascenddra.plugin.shares.Slots;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Prepares and unprepares claims, one at a time. The intent is on disk before anything else changes, and the entry goes
 * last, so after a crash at any point either call can finish the job. Every step is safe to repeat.
 */
public final class Preparer {
    private static final Logger LOG = LoggerFactory.getLogger(Preparer.class);

    private final Hardware hardware;
    private final Ledger ledger;
    private final Vnpus vnpus;
    private final ChipFlags flags;
    private final ShareFiles shareFiles;
    private final ClaimSpecs specs;
    private final SpecDirectory specDirectory;

    public Preparer(Hardware hardware, Ledger ledger, Settings settings, Path shim) throws IOException {
        this.hardware = hardware;
        this.ledger = ledger;
        vnpus = new Vnpus(hardware, ledger);
        flags = new ChipFlags(hardware, ledger);
        shareFiles = ShareFiles.open(Path.of(settings.stateDir()), shim, settings.shares());
        specs = new ClaimSpecs(new DriverEdits(hardware.driver(), settings.extraMounts()), shareFiles);
        specDirectory = new SpecDirectory(Path.of(settings.cdiDir()));
    }

    public Optional<Entry> find(String uid) {
        return ledger.find(uid);
    }

    /** Also for a claim that is prepared already, since a reboot undoes everything but the ledger. */
    public synchronized Entry prepare(Entry wanted, boolean unprivilegedObserver) throws IOException {
        Optional<Entry> known = ledger.find(wanted.uid());
        if (known.isEmpty()) {
            Overbooking.refuse(
                    wanted,
                    unprivilegedObserver,
                    hardware.book(vnpus.holdings(wanted).bookings()));
        }
        Entry entry = shareFiles.assignShim(Slots.assign(vnpus.assignIds(known.orElse(wanted)), ledger.entries()));
        ledger.put(entry);
        try {
            flags.ensure(entry);
            vnpus.ensure(entry);
            shareFiles.ensure(entry);
            Entry answered = entry.answered();
            specDirectory.write(ClaimSpecs.fileName(answered), specs.of(answered));
            ledger.put(answered);
            return answered;
        } catch (IOException | RuntimeException e) {
            if (entry.answers() == 0) {
                abandon(entry);
            }
            throw e;
        }
    }

    /** Succeeds for a claim that was never prepared. */
    public synchronized void unprepare(String uid) throws IOException {
        Optional<Entry> entry = ledger.find(uid);
        if (entry.isPresent()) {
            release(entry.get());
        }
    }

    private void release(Entry entry) throws IOException {
        specDirectory.delete(ClaimSpecs.fileName(entry));
        vnpus.destroy(entry);
        shareFiles.remove(entry, ledger.entries());
        flags.release(entry);
        ledger.remove(entry);
    }

    private void abandon(Entry entry) {
        try {
            release(entry);
        } catch (IOException | RuntimeException e) {
            LOG.warn("{}: keeping its half-made devices until it is unprepared: {}", entry.holder(), e.toString());
        }
    }
}
