package io.ascenddra.plugin.recovery;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.ascenddra.api.RefusedException;
import io.ascenddra.api.claim.Claims;
import io.ascenddra.api.node.PreparedDevice;
import io.ascenddra.hdk.Hdk;
import io.ascenddra.plugin.cdi.ClaimSpecs;
import io.ascenddra.plugin.cdi.SpecDirectory;
import io.ascenddra.plugin.cdi.StoredSpec;
import io.ascenddra.plugin.claims.AllocationResolver;
import io.ascenddra.plugin.claims.ClaimReader;
import io.ascenddra.plugin.claims.ClaimSource;
import io.ascenddra.plugin.hardware.Hardware;
import io.ascenddra.plugin.ledger.Ledger;
import io.ascenddra.plugin.ledger.NodeHoldings;
import io.ascenddra.plugin.shares.ShareFiles;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the claims whose ledger entries are lost, and has them rebuilt. Only the API server can say that a claim no longer
 * holds its devices: whatever else fails, they stay held.
 */
public record LedgerRecovery(Ledger ledger, Hardware hardware, ClaimSource claimSource, AllocationResolver resolver) {
    private static final Logger LOG = LoggerFactory.getLogger(LedgerRecovery.class);

    /**
     * Loads the ledger. An entry is lost if its file is damaged or unreadable, or is missing although the claim has a CDI
     * spec, a share's files, a vNPU or a running pod.
     *
     * @param lastReported reads the devices in the stored NpuNode, which may be out of date
     */
    public void loadLedger(Supplier<List<PreparedDevice>> lastReported) throws IOException {
        Set<String> lost = new TreeSet<>(ledger.load());
        SpecDirectory specs = new SpecDirectory(Path.of(resolver.settings().cdiDir()));
        Stream.of(
                        ClaimSpecs.claimsIn(specs),
                        ShareFiles.claimsIn(Path.of(resolver.settings().stateDir())))
                .flatMap(List::stream)
                .filter(uid -> ledger.find(uid).isEmpty())
                .forEach(lost::add);
        List<PreparedDevice> reported;
        try {
            reported = lastReported.get();
        } catch (KubernetesClientException e) {
            // Where nothing on the node suggests a loss, pods must be able to terminate during an outage.
            if (lost.isEmpty()
                    && hardware.chips().stream().noneMatch(chip -> mayHaveUnowned(chip.index(), vnpu -> true))) {
                return;
            }
            throw e;
        }
        for (PreparedDevice device : reported) {
            if (ledger.find(device.claimUid()).isEmpty()
                    && !lost.contains(device.claimUid())
                    && (mayHaveItsVnpu(device) || hasRunningPod(device))) {
                lost.add(device.claimUid());
            }
        }
        if (!lost.isEmpty()) {
            rebuild(lost, reported, specs);
        }
    }

    private boolean mayHaveItsVnpu(PreparedDevice device) {
        return EntryRebuilder.partition(device).anyMatch(grant -> mayHaveUnowned(grant.chip(), grant::is));
    }

    /** True also for a chip that cannot list its vNPUs. */
    private boolean mayHaveUnowned(int chip, Predicate<Hdk.VirtualNpu> wanted) {
        NodeHoldings holdings = new NodeHoldings(ledger.entries(), Map.of());
        return hardware.tryListVnpus(chip)
                .map(vnpus -> vnpus.stream()
                        .filter(wanted)
                        .anyMatch(vnpu -> holdings.owner(vnpu).isEmpty()))
                .orElse(true);
    }

    private boolean hasRunningPod(PreparedDevice device) {
        String[] name = device.claim().split("/", 2);
        return name.length == 2
                && claimSource.claim(name[0], name[1]).stream()
                        .filter(claim ->
                                device.claimUid().equals(claim.getMetadata().getUid()) && resolver.isOnThisNode(claim))
                        .flatMap(claimSource::podsOf)
                        .anyMatch(pod -> pod.getStatus() != null
                                && "Running".equals(pod.getStatus().getPhase()));
    }

    private void rebuild(Set<String> lost, List<PreparedDevice> reported, SpecDirectory directory) throws IOException {
        Map<String, ResourceClaim> live = claimSource.claims(lost).stream()
                .filter(resolver::isOnThisNode)
                .collect(toMap(claim -> claim.getMetadata().getUid(), claim -> claim));
        Map<String, StoredSpec> specs = new HashMap<>();
        for (String uid : lost) {
            specs.put(uid, StoredSpec.read(directory, uid));
        }
        EntryRebuilder rebuilder = new EntryRebuilder(ledger, new ClaimReader(claimSource, resolver), reported, specs);
        // Live claims come first, so that their vNPUs have an owner before any is marked for release.
        for (ResourceClaim claim : live.values()) {
            restore(claim, rebuilder);
        }
        for (String uid : lost) {
            if (!live.containsKey(uid)) {
                ledger.replaceLost(uid, rebuilder.toBeReleased(uid));
                LOG.warn(
                        "the ledger entry of claim {} was damaged or missing, and the claim is no longer allocated here",
                        uid);
            }
        }
    }

    private void restore(ResourceClaim claim, EntryRebuilder rebuilder) throws IOException {
        String uid = claim.getMetadata().getUid();
        String obstacle =
                ledger.readError(uid).map("cannot read its file: "::concat).orElse(null);
        if (obstacle == null) {
            try {
                ledger.replaceLost(uid, Optional.of(rebuilder.rebuilt(claim)));
                LOG.warn("the ledger entry of claim {} was damaged or missing; rebuilt it", Claims.key(claim));
                return;
            } catch (KubernetesClientException e) {
                throw e;
            } catch (RuntimeException e) {
                // One claim must not keep the plugin from starting. A refusal's remedy is for a pod that has not
                // started.
                obstacle = e instanceof RefusedException
                        ? requireNonNull(e.getMessage()).split(";", 2)[0]
                        : e.toString();
            }
        }
        ledger.holdUnrecovered(rebuilder.standIn(claim), obstacle);
        LOG.warn("{}; withholding its chips", ledger.unrecovered().get(uid));
    }
}
