package io.ascenddra.plugin.claims;

import io.ascenddra.api.RefusedException;
import io.ascenddra.api.claim.Claims;
import io.ascenddra.plugin.ledger.Entry;
import io.ascenddra.plugin.ledger.Grant;
import io.ascenddra.plugin.ledger.UsageRecord;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceRequestAllocationResult;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import java.util.List;

/** Reads a claim and its pod, checks them against the hardware's limits, and builds the claim's ledger entry. */
public record ClaimReader(ClaimSource claimSource, AllocationResolver resolver) {
    /**
     * The input of a prepare.
     *
     * @param unprivilegedAdminAccess whether an unprivileged container uses admin access. Such a container cannot open
     *     a chip that another container holds
     */
    public record PrepareRequest(Entry entry, boolean unprivilegedAdminAccess) {}

    public PrepareRequest read(String namespace, String name, String uid) {

        ResourceClaim claim = claimSource
                .claim(namespace, name)
                .filter(found -> uid.equals(found.getMetadata().getUid()) && Claims.isAllocated(found))
                .orElseThrow(
                        () -> new RefusedException("the claim was deleted or is no longer allocated; delete the pod"));
        Entry entry = Entry.intent(uid, Claims.key(claim), resolver.of(claim));
        // Checks only the first pod. The kubelet prepares a claim once, and an invalid later pod must not block it.
        List<ContainerUse> uses = claim.getStatus().getReservedFor().stream()
                .filter(consumer -> "pods".equals(consumer.getResource()))
                .flatMap(consumer -> claimSource.pod(namespace, consumer.getName()).stream())
                .findFirst()
                .map(pod -> ContainerUse.of(pod, name, entry.items(), other -> results(namespace, other)))
                .orElse(List.of());
        ContainerRules.check(uses);
        UsageRecord usage = new UsageRecordBuilder(resolver).of(claim, entry.items(), uses, System.currentTimeMillis());
        return new PrepareRequest(
                entry.withUsage(usage),
                uses.stream().anyMatch(use -> !use.privileged() && use.has(Grant.AdminAccess.class)));
    }

    private List<DeviceRequestAllocationResult> results(String namespace, String name) {
        return claimSource.claim(namespace, name).map(Claims::results).orElse(List.of());
    }
}
