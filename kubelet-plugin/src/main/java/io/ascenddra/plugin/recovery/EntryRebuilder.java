package io.ascenddra.plugin.recovery;

import static java.util.Objects.requireNonNull;

import io.ascenddra.api.claim.Claims;
import io.ascenddra.api.claim.Policy;
import io.ascenddra.api.claim.ShareSize;
import io.ascenddra.api.device.Capacity;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.node.PreparedDevice;
import io.ascenddra.hdk.Hdk;
import io.ascenddra.plugin.cdi.ClaimSpecs;
import io.ascenddra.plugin.cdi.StoredSpec;
import io.ascenddra.plugin.claims.ClaimReader;
import io.ascenddra.plugin.claims.UsageRecordBuilder;
import io.ascenddra.plugin.ledger.Entry;
import io.ascenddra.plugin.ledger.Grant;
import io.ascenddra.plugin.ledger.Ledger;
import io.ascenddra.plugin.ledger.Loan;
import io.ascenddra.plugin.ledger.UsageRecord;
import io.ascenddra.plugin.shares.ShareFiles;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceRequestAllocationResult;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Builds a lost ledger entry from its claim and from what the prepare left behind. A vNPU carries no owner, so it is adopted
 * only if the claim's CDI spec or the stored NpuNode names it. Any other counts as foreign, and is never destroyed.
 *
 * @param specs those of all lost entries, by UID
 */
record EntryRebuilder(Ledger ledger, ClaimReader reader, List<PreparedDevice> reported, Map<String, StoredSpec> specs) {

    /** Throws if the claim's devices cannot be resolved now, as when a chip does not respond. */
    Entry rebuilt(ResourceClaim claim) {
        Entry entry = entry(claim, reader.resolver().of(claim));
        return entry.withUsage(new UsageRecordBuilder(reader.resolver()).rebuilt(claim, entry.items()))
                .withEdits(reader.edits(claim, entry.items()));
    }

    /** Needs no chip and no settings. It is exact enough to keep the claim's devices and files, and to free them. */
    Entry standIn(ResourceClaim claim) {
        return entry(
                claim,
                Claims.results(claim).stream()
                        .flatMap(result -> DeviceName.parse(result.getDevice()).stream()
                                .map(device -> new Entry.Item(
                                        Claims.mainRequest(result),
                                        result.getPool(),
                                        result.getDevice(),
                                        result.getShareID(),
                                        roughGrant(device, result))))
                        .toList());
    }

    /** An intent for the vNPUs of a claim that is gone, so that the {@link ClaimReconciler} destroys them. */
    Optional<Entry> toBeReleased(String uid) {
        List<Entry.Item> items = reportedFor(uid)
                .flatMap(device ->
                        unclaimedPartition(device).map(grant -> new Entry.Item("", "", device.device(), null, grant)))
                .toList();
        return reportedFor(uid)
                .findFirst()
                .filter(device -> !items.isEmpty())
                .map(device -> Entry.intent(uid, device.claim(), items));
    }

    static Stream<Grant.Partition> partition(PreparedDevice device) {
        return DeviceName.parse(device.device()).orElse(null) instanceof DeviceName.Partition name
                ? Stream.of(new Grant.Partition(name.chip(), name.template(), device.vnpuId()))
                : Stream.empty();
    }

    private static Grant roughGrant(DeviceName device, DeviceRequestAllocationResult result) {
        if (Claims.isAdminAccess(result)) {
            return new Grant.AdminAccess(device.chip());
        }
        if (device instanceof DeviceName.Partition partition) {
            return new Grant.Partition(device.chip(), partition.template(), null);
        }
        if (device instanceof DeviceName.Card) {
            return new Grant.Card(device.chip(), false);
        }
        ShareSize size = ShareSize.of(Capacity.amounts(result.getConsumedCapacity()));
        return device instanceof DeviceName.Spare
                ? Grant.Share.borrowed(device.chip(), size)
                : new Grant.Share(device.chip(), size, Policy.ELASTIC, false, null);
    }

    private Entry entry(ResourceClaim claim, List<Entry.Item> allocated) {
        StoredSpec spec = requireNonNull(specs.get(claim.getMetadata().getUid()));
        List<Entry.Item> items = IntStream.range(0, allocated.size())
                .mapToObj(index -> allocated.get(index).with(asPrepared(spec, index, allocated.get(index))))
                .toList();
        String shim =
                spec.shimFolder().map(folder -> folder.getFileName().toString()).orElse(null);
        // The kubelet may have cached any CDI device name of the lost entry, so the spec must have them all.
        return new Entry(spec.uid(), Claims.key(claim), ClaimSpecs.MAX_NAMES, shim, items, UsageRecord.NONE)
                .withLoan(items.stream().anyMatch(item -> item.grant().borrows()) ? lostLoan() : null);
    }

    /** Whether it had been recalled is lost with the entry, so it is recalled now. */
    private static Loan lostLoan() {
        return Loan.forPriority(0).with(Loan.Recall.of(Instant.now(), Loan.Cause.OTHER));
    }

    /** Adds the slot or the vNPU id that the prepare chose. */
    private Grant asPrepared(StoredSpec spec, int index, Entry.Item item) {
        if (item.grant() instanceof Grant.Share share) {
            return ShareFiles.slotOf(Path.of(reader.resolver().settings().stateDir()), spec.uid(), index)
                    .map(share::inSlot)
                    .orElse(share);
        }
        if (item.grant() instanceof Grant.Partition partition) {
            return spec.vnpuId(index)
                    .filter(id -> id >= Hdk.VirtualNpu.firstId(partition.chip())
                            && id < Hdk.VirtualNpu.firstId(partition.chip() + 1))
                    .map(id -> new Grant.Partition(partition.chip(), partition.template(), id))
                    .or(() -> reportedFor(spec.uid())
                            .filter(device -> device.device().equals(item.device()))
                            .flatMap(this::unclaimedPartition)
                            .findFirst())
                    .orElse(partition);
        }
        return item.grant();
    }

    private Stream<PreparedDevice> reportedFor(String uid) {
        return reported.stream().filter(device -> device.claimUid().equals(uid));
    }

    /** The NpuNode may be out of date, and the id may have gone to another claim since. */
    private Stream<Grant.Partition> unclaimedPartition(PreparedDevice device) {
        Stream<Integer> inLedger = ledger.entries().stream()
                .flatMap(entry -> entry.grants(Grant.Partition.class).stream())
                .flatMap(partition -> Stream.ofNullable(partition.vnpuId()));
        Stream<Integer> inOtherSpecs = specs.values().stream()
                .filter(spec -> !spec.uid().equals(device.claimUid()))
                .flatMap(StoredSpec::vnpuIds);
        return Stream.concat(inLedger, inOtherSpecs).anyMatch(id -> id.equals(device.vnpuId()))
                ? Stream.empty()
                : partition(device);
    }
}
