package io.ascenddra.plugin.prepare;

import io.ascenddra.api.RefusedException;
import io.ascenddra.api.claim.Claims;
import io.ascenddra.api.node.Chip;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.daemon.Deadline;
import io.ascenddra.hdk.HdkException;
import io.ascenddra.plugin.cdi.ClaimSpecs;
import io.ascenddra.plugin.cdi.DriverEdits;
import io.ascenddra.plugin.cdi.MetadataFiles;
import io.ascenddra.plugin.cdi.SpecDirectory;
import io.ascenddra.plugin.hardware.Hardware;
import io.ascenddra.plugin.host.SelinuxLabels;
import io.ascenddra.plugin.ledger.Entry;
import io.ascenddra.plugin.ledger.Grant;
import io.ascenddra.plugin.ledger.Ledger;
import io.ascenddra.plugin.ledger.Loan;
import io.ascenddra.plugin.shares.ShareFiles;
import io.ascenddra.plugin.shares.Shims;
import io.ascenddra.plugin.shares.Slots;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntPredicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Prepares and unprepares claims, one at a time. The intent is written before anything else changes, and the entry is
 * removed last. Every step is idempotent, so either call can finish the work after a crash.
 */
public final class Preparer {
    private static final Logger LOG = LoggerFactory.getLogger(Preparer.class);

    private final Hardware hardware;
    private final Ledger ledger;
    private final HardwareRefusals refusals;
    private final Vnpus vnpus;
    private final ChipFlags flags;
    private final ShareFiles shareFiles;
    private final MetadataFiles metadataFiles;
    private final SelinuxLabels labels;
    private final ClaimSpecs specs;
    private final SpecDirectory specDirectory;
    private final LoanWriter loans;
    private final Runnable onProgress;
    private final Map<String, String> failedReleases = new ConcurrentHashMap<>();
    private volatile IntPredicate isResetting = chip -> false;

    /** {@code onProgress} runs each time the preparer starts work on a claim. */
    public Preparer(
            Hardware hardware, Ledger ledger, Settings settings, Path shim, InstantSource clock, Runnable onProgress)
            throws IOException {
        refusals = new HardwareRefusals(ledger, clock);
        this.onProgress = onProgress;
        this.hardware = hardware;
        this.ledger = ledger;
        vnpus = new Vnpus(hardware, ledger, refusals);
        flags = new ChipFlags(hardware, ledger, refusals);
        shareFiles = ShareFiles.open(Path.of(settings.stateDir()), shim, settings);
        metadataFiles = new MetadataFiles(Path.of(settings.stateDir(), "metadata"), hardware.chips());
        labels = SelinuxLabels.of(hardware.driver().host());
        specs = new ClaimSpecs(new DriverEdits(hardware, settings.extraMounts()), shareFiles, metadataFiles, hardware);
        specDirectory = new SpecDirectory(Path.of(settings.cdiDir()));
        loans = new LoanWriter(hardware.chips(), ledger, flags, shareFiles, labels, specDirectory);
    }

    public void refuseWhileResetting(IntPredicate chips) {
        isResetting = chips;
    }

    /** The entries whose devices a container may have. It waits for a prepare that is under way. */
    public synchronized List<Entry> entriesInUse() {
        return ledger.entries().stream()
                .filter(entry ->
                        entry.prepareCount() > 0 || ledger.unrecovered().containsKey(entry.uid()))
                .toList();
    }

    public Optional<Entry> find(String uid) {
        return ledger.find(uid);
    }

    /**
     * Prepares a claim, and first releases an earlier allocation of it.
     *
     * @param wanted built from the claim
     * @param beforeRead the claim's ledger entry from before the claim was read. Only that entry is known to be older
     *     than {@code wanted}
     */
    public synchronized Entry prepare(Entry wanted, boolean unprivilegedAdminAccess, Optional<Entry> beforeRead)
            throws IOException {
        refuseIfResetting(wanted);
        Entry known = ledger.find(wanted.uid()).orElse(null);
        if (known != null && known.allocation().equals(wanted.allocation())) {
            return apply(known);
        }
        // A claim that outlives its pods can be reallocated before the kubelet has unprepared it.
        if (known != null) {
            if (!beforeRead.equals(Optional.of(known))) {
                throw new RefusedException("another call prepared it with other devices; the kubelet will retry");
            }
            release(known);
        }
        wanted.grants().forEach(grant -> refuseIfUnrecovered(ledger.whyUnrecovered(grant.chip())));
        // The files of the shim that it would have to load have no label.
        if (labels.enabled()) {
            shareFiles.shims().requireCurrent(wanted, ledger.entries());
        }
        refuseIfOverbooked(wanted, unprivilegedAdminAccess);
        return apply(wanted);
    }

    public synchronized void refuseIfOverbooked(Entry wanted, boolean unprivilegedAdminAccess) {
        Overbooking.refuse(
                wanted,
                unprivilegedAdminAccess,
                hardware.allocations(vnpus.holdings(wanted).allocations()));
    }

    /** Runs work between whose steps no claim may be prepared or released. */
    public synchronized <T> T locked(Deadline.Work<T, IOException> work) throws IOException {
        return work.run();
    }

    /** Records that a loan is recalled or has ended. Returns false if that was known, or the claim no longer has that loan. */
    public synchronized boolean recall(Entry borrower, Loan.Recall recall) throws IOException {
        return loans.recall(borrower, recall);
    }

    /** Refuses a share whose container has another claim, given as {@code namespace/name}, with a shim that cannot serve both. */
    public void requireOneShim(Entry wanted, Set<String> otherClaims) {
        if (!otherClaims.isEmpty()) {
            List<Entry> others = ledger.entriesExcept(wanted);
            shareFiles
                    .shims()
                    .requireAlike(
                            shareFiles.shims().assign(wanted, others),
                            others.stream()
                                    .filter(other -> otherClaims.contains(other.claim()))
                                    .toList());
        }
    }

    /** Repeats every step, because only the ledger survives a reboot. Empty if the ledger no longer has this allocation. */
    public synchronized Optional<Entry> prepareAgain(Entry checked) throws IOException {
        Optional<Entry> known =
                ledger.find(checked.uid()).filter(entry -> entry.allocation().equals(checked.allocation()));
        known.ifPresent(this::refuseIfResetting);
        return known.isEmpty() ? known : Optional.of(apply(known.get()));
    }

    private void refuseIfResetting(Entry entry) {
        for (Grant grant : entry.grants()) {
            if (isResetting.test(grant.chip())) {
                throw new RefusedException("chip %d is being reset; the kubelet will retry".formatted(grant.chip()));
            }
        }
    }

    private static void refuseIfUnrecovered(Optional<String> reason) {
        if (reason.isPresent()) {
            throw new RefusedException(reason.get() + "; wait, or " + Claims.RESCHEDULE);
        }
    }

    private Entry apply(Entry intent) throws IOException {
        refuseIfUnrecovered(Optional.ofNullable(ledger.unrecovered().get(intent.uid())));
        if (intent.recall().isPresent()) {
            throw new RefusedException("its spare capacity was taken back, so the pod is being evicted");
        }
        failedReleases.remove(intent.uid());
        Entry entry = recordIntent(intent);
        try {
            Entry prepared = entry.prepared();
            setUp(prepared);
            ledger.put(prepared);
            // A repeated prepare may ask nothing of the hardware.
            if (entry.prepareCount() == 0) {
                refusals.prepared(entry.grants());
            }
            return prepared;
        } catch (IOException | RuntimeException e) {
            if (entry.prepareCount() == 0) {
                tryRelease(entry);
            }
            throw e;
        }
    }

    /** Succeeds for a claim that was never prepared. */
    public synchronized void unprepare(String uid) throws IOException {
        Entry entry = ledger.find(uid).orElse(null);
        if (entry == null) {
            return;
        }
        try {
            release(entry);
        } catch (HdkException e) {
            if (vnpus.chipsRespond(entry)) {
                throw e;
            }
            // A chip that has dropped off the bus must not block its pod's termination. The vNPU is destroyed if the
            // chip returns.
            ledger.put(entry.markedForRelease());
        }
    }

    /** For a caller that checked the entry without holding the lock. Returns false if it has changed since. */
    public synchronized boolean unprepareIfUnchanged(Entry checked) throws IOException {
        boolean unchanged = ledger.contains(checked);
        if (unchanged) {
            unprepare(checked.uid());
        }
        return unchanged;
    }

    /** Runs after a start. Sets up a prepared claim again, or releases a claim whose first prepare never completed. */
    public synchronized void restore(String uid) throws IOException {
        Entry entry = ledger.find(uid)
                .filter(found -> !failedReleases.containsKey(uid)
                        && !ledger.unrecovered().containsKey(uid))
                .orElse(null);
        if (entry != null && entry.prepareCount() == 0) {
            tryRelease(entry);
        } else if (entry != null && entry.recall().isPresent()) {
            loans.withdraw(entry);
        } else if (entry != null) {
            setUp(recordIntent(entry));
        }
    }

    /** Removes the CDI specs and share files that belong to no ledger entry. */
    public synchronized void removeOrphanedFiles() throws IOException {
        for (String uid : ClaimSpecs.claimsIn(specDirectory)) {
            if (ledger.find(uid).isEmpty()) {
                specDirectory.delete(ClaimSpecs.fileName(uid));
            }
        }
        shareFiles.keepOnly(ledger.entries());
        metadataFiles.keepOnly(ledger.entries());
    }

    /** Takes the lock once for each claim, so that the kubelet's calls can run in between. */
    public void retryReleases() {
        List.copyOf(failedReleases.keySet()).forEach(this::retryRelease);
    }

    private synchronized void retryRelease(String uid) {
        ledger.find(uid).filter(entry -> failedReleases.containsKey(uid)).ifPresent(this::tryRelease);
    }

    /** A message for each failed release. Its devices stay in the ledger, so they are not allocatable. */
    public List<String> releaseFailures() {
        return failedReleases.values().stream().sorted().toList();
    }

    public Shims shims() {
        return shareFiles.shims();
    }

    public HardwareRefusals refusals() {
        return refusals;
    }

    /** Why the state of the card's other die rules out a share of this chip now, if it does. */
    public Optional<String> whySiblingBlocksShares(Chip chip) {
        return flags.whySiblingBlocksShares(chip);
    }

    /** The chips whose shares run a shim that the current one cannot run beside. */
    public Set<Integer> outdatedChips() {
        return shareFiles.shims().outdatedChips(ledger.entries());
    }

    private Entry recordIntent(Entry entry) throws IOException {
        onProgress.run();
        Entry complete = shareFiles
                .shims()
                .assign(Slots.assign(vnpus.assignIds(entry), ledger.entries()), ledger.entriesExcept(entry));
        ledger.put(complete);
        return complete;
    }

    private void setUp(Entry entry) throws IOException {
        entry.grants().forEach(grant -> refusals.watch(grant, () -> specs.requireNode(grant)));
        flags.ensure(entry);
        vnpus.ensure(entry);
        labels.forContainers(() -> {
            shareFiles.ensure(entry, chip -> hardware.chip(chip).nodeNumber());
            metadataFiles.write(entry);
        });
        loans.list(entry);
        specDirectory.write(ClaimSpecs.fileName(entry.uid()), specs.of(entry));
    }

    private void release(Entry entry) throws IOException {
        onProgress.run();
        ledger.announceRelease(entry);
        try {
            specDirectory.delete(ClaimSpecs.fileName(entry.uid()));
            vnpus.destroy(entry);
            loans.unlist(entry);
            shareFiles.keepOnly(ledger.entriesExcept(entry));
            metadataFiles.keepOnly(ledger.entriesExcept(entry));
            flags.release(entry);
            ledger.remove(entry.uid());
            failedReleases.remove(entry.uid());
        } catch (IOException | RuntimeException e) {
            String message = "cannot yet free the devices of %s: %s".formatted(entry.holder(), e.getMessage());
            if (!message.equals(failedReleases.put(entry.uid(), message))) {
                LOG.warn("{}", message);
            }
            throw e;
        }
    }

    private void tryRelease(Entry entry) {
        try {
            release(entry);
        } catch (IOException | RuntimeException e) {
            LOG.debug("cannot release {}, will retry", entry.holder(), e);
        }
    }
}
