package io.ascenddra.plugin.recovery;

import static java.util.stream.Collectors.toMap;

import io.ascenddra.api.claim.Claims;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.node.PreparedDevice;
import io.ascenddra.hdk.Hdk;
import io.ascenddra.plugin.cdi.ClaimSpecs;
import io.ascenddra.plugin.cdi.SpecDirectory;
import io.ascenddra.plugin.claims.AllocationResolver;
import io.ascenddra.plugin.claims.ClaimSource;
import io.ascenddra.plugin.claims.UsageRecordBuilder;
import io.ascenddra.plugin.hardware.Hardware;
import io.ascenddra.plugin.ledger.Entry;
import io.ascenddra.plugin.ledger.Grant;
import io.ascenddra.plugin.ledger.Ledger;
import io.ascenddra.plugin.ledger.NodeHoldings;
import io.ascenddra.plugin.shares.ShareFiles;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Rebuilds lost ledger entries from their claims. A vNPU carries no owner, so it is adopted only if the stored NpuNode
 * lists it for that claim. Any other vNPU counts as foreign, and is never destroyed.
 */
public record LedgerRecovery(Ledger ledger, Hardware hardware, ClaimSource claimSource, AllocationResolver resolver) {
    private static final Logger LOG = LoggerFactory.getLogger(LedgerRecovery.class);

    /** Loads the ledger. An entry is lost if its file is damaged, or is missing although its CDI spec or vNPU is there. */
    public void loadLedger(Supplier<List<PreparedDevice>> lastReported) throws IOException {
        Set<String> lost = new TreeSet<>(ledger.load());
        ClaimSpecs.claimsIn(new SpecDirectory(Path.of(resolver.settings().cdiDir()))).stream()
                .filter(uid -> ledger.find(uid).isEmpty())
                .forEach(lost::add);
        List<Hdk.VirtualNpu> unowned = unownedVnpus();
        if (lost.isEmpty() && unowned.isEmpty()) {
            return;
        }
        List<PreparedDevice> reported = lastReported.get();
        reported.stream()
                .filter(device -> ledger.find(device.claimUid()).isEmpty()
                        && partition(device).anyMatch(grant -> unowned.stream().anyMatch(grant::is)))
                .forEach(device -> lost.add(device.claimUid()));
        if (!lost.isEmpty()) {
            rebuild(lost, reported);
        }
    }

    private List<Hdk.VirtualNpu> unownedVnpus() {
        NodeHoldings holdings = new NodeHoldings(ledger.entries(), Map.of());
        return hardware.chips().stream()
                .flatMap(chip -> hardware.tryListVnpus(chip.index()).orElse(List.of()).stream())
                .filter(vnpu -> holdings.owner(vnpu).isEmpty())
                .toList();
    }

    private void rebuild(Set<String> lost, List<PreparedDevice> reported) throws IOException {
        Map<String, ResourceClaim> claims = claimSource.claims(lost).stream()
                .collect(toMap(claim -> claim.getMetadata().getUid(), claim -> claim));
        for (String uid : lost) {
            List<PreparedDevice> devices = reported.stream()
                    .filter(device -> device.claimUid().equals(uid))
                    .toList();
            Optional<Entry> entry = Optional.ofNullable(claims.get(uid))
                    .flatMap(claim -> fromClaim(claim, devices))
                    .or(() -> toBeReleased(uid, devices));
            ledger.replaceLost(uid, entry);
            LOG.warn(
                    "the ledger entry of claim {} was damaged or missing: {}",
                    uid,
                    entry.map(made -> "rebuilt it for " + made.holder())
                            .orElse("the claim has no devices to recover on this node"));
        }
    }

    private Optional<Entry> fromClaim(ResourceClaim claim, List<PreparedDevice> reported) {
        if (!resolver.isOnThisNode(claim)) {
            return Optional.empty();
        }
        String uid = claim.getMetadata().getUid();
        try {
            List<Entry.Item> items = new ArrayList<>();
            for (Entry.Item item : resolver.of(claim)) {
                items.add(item.with(recoverGrant(
                        item,
                        reported,
                        ShareFiles.slotOf(Path.of(resolver.settings().stateDir()), uid, items.size()))));
            }
            // The kubelet may have cached any CDI device name of the lost entry, so the spec must have them all.
            return Optional.of(new Entry(
                    uid,
                    Claims.key(claim),
                    ClaimSpecs.MAX_NAMES,
                    null,
                    items,
                    new UsageRecordBuilder(resolver).rebuilt(claim, items)));
        } catch (RuntimeException e) {
            // One claim must not keep the plugin from starting.
            LOG.warn("cannot rebuild the ledger entry of claim {}: {}", Claims.key(claim), e.toString());
            return Optional.empty();
        }
    }

    private static Grant recoverGrant(Entry.Item item, List<PreparedDevice> reported, Optional<Integer> slot) {
        if (item.grant() instanceof Grant.Share share) {
            return slot.map(share::inSlot).orElse(share);
        }
        return reported.stream()
                .filter(device -> device.device().equals(item.device()))
                .<Grant>flatMap(LedgerRecovery::partition)
                .findFirst()
                .orElse(item.grant());
    }

    /** Builds an intent for the claim's vNPUs, so that the {@link ClaimReconciler} destroys them. */
    private static Optional<Entry> toBeReleased(String uid, List<PreparedDevice> reported) {
        List<Entry.Item> items = reported.stream()
                .flatMap(device -> partition(device).map(grant -> new Entry.Item("", "", device.device(), null, grant)))
                .toList();
        return items.isEmpty()
                ? Optional.empty()
                : Optional.of(Entry.intent(uid, reported.get(0).claim(), items));
    }

    private static Stream<Grant.Partition> partition(PreparedDevice device) {
        return DeviceName.parse(device.device()).orElse(null) instanceof DeviceName.Partition name
                ? Stream.of(new Grant.Partition(name.chip(), name.template(), device.vnpuId()))
                : Stream.empty();
    }
}
