package io.ascenddra.plugin.claims;

import static java.util.stream.Collectors.toSet;

import io.ascenddra.api.RefusedException;
import io.ascenddra.api.claim.Claims;
import io.ascenddra.plugin.ledger.Entry;
import io.ascenddra.plugin.ledger.Grant;
import io.ascenddra.plugin.ledger.Loan;
import io.ascenddra.plugin.ledger.RequestEdits;
import io.ascenddra.plugin.ledger.UsageRecord;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceRequestAllocationResult;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Reads a claim and its pod, checks them against the hardware's limits, and builds the claim's ledger entry. */
public record ClaimReader(ClaimSource claimSource, AllocationResolver resolver) {
    /**
     * The input of a prepare.
     *
     * @param unprivilegedAdminAccess whether an unprivileged container uses admin access. Such a container cannot open
     *     a chip that another container holds
     * @param otherClaims those, as {@code namespace/name}, of the containers that use one of its shares
     */
    public record PrepareRequest(Entry entry, boolean unprivilegedAdminAccess, Set<String> otherClaims) {}

    public PrepareRequest read(String namespace, String name, String uid) {

        ResourceClaim claim = claimSource
                .claim(namespace, name)
                .filter(found -> uid.equals(found.getMetadata().getUid()) && Claims.isAllocated(found))
                .orElseThrow(
                        () -> new RefusedException("the claim was deleted or is no longer allocated; delete the pod"));
        Entry entry = Entry.intent(uid, Claims.key(claim), resolver.of(claim));
        if (claim.getStatus().getReservedFor().stream()
                .anyMatch(consumer -> "podgroups".equals(consumer.getResource()))) {
            throw new RefusedException(
                    "it is reserved for a PodGroup, so its containers cannot be checked; take it out of the PodGroup's resourceClaims");
        }
        Optional<Pod> pod = firstPod(claim);
        List<PodContainer> containers = pod.map(PodContainer::of).orElse(List.of());
        Function<String, List<DeviceRequestAllocationResult>> resultsOf = resultsBeside(claim);
        List<ContainerUse> uses = containers.stream()
                .map(container -> ContainerUse.of(container, name, entry.items(), resultsOf))
                .toList();
        ContainerRules.check(uses);
        boolean borrows = entry.grants().stream().anyMatch(Grant::borrows);
        if (borrows) {
            ContainerRules.checkBorrower(Stream.concat(
                    Claims.results(claim).stream(),
                    containers.stream()
                            .flatMap(container -> container.devices(resultsOf).values().stream())
                            .flatMap(List::stream)));
        }
        LinkRules.check(name, containers, resultsOf, resolver.chips().get());
        RequestEditsBuilder edits = new RequestEditsBuilder(resolver, containers, resultsOf);
        edits.check();
        UsageRecord usage = new UsageRecordBuilder(resolver).of(claim, entry.items(), uses, System.currentTimeMillis());
        return new PrepareRequest(
                entry.withUsage(usage)
                        .withEdits(edits.of(claim, entry.items()))
                        .withLoan(
                                borrows
                                        ? Loan.forPriority(
                                                pod.map(found -> found.getSpec().getPriority())
                                                        .orElse(0))
                                        : null),
                uses.stream().anyMatch(use -> !use.privileged() && use.has(Grant.AdminAccess.class)),
                uses.stream()
                        .filter(use -> use.has(Grant.Share.class))
                        .flatMap(use -> use.container().references().stream())
                        .filter(used -> !used.claim().equals(name))
                        .map(used -> namespace + "/" + used.claim())
                        .collect(toSet()));
    }

    /** For a claim that is prepared already, and so is not checked again. */
    public Map<String, RequestEdits> edits(ResourceClaim claim, List<Entry.Item> items) {
        return new RequestEditsBuilder(
                        resolver, firstPod(claim).map(PodContainer::of).orElse(List.of()), resultsBeside(claim))
                .of(claim, items);
    }

    /** The kubelet prepares a claim once, and an invalid later pod must not block it. */
    private Optional<Pod> firstPod(ResourceClaim claim) {
        return claimSource.podsOf(claim).findFirst();
    }

    /** The devices of each claim in this one's namespace. Each other claim is read once, when it is first needed. */
    private Function<String, List<DeviceRequestAllocationResult>> resultsBeside(ResourceClaim claim) {
        Map<String, List<DeviceRequestAllocationResult>> known =
                new HashMap<>(Map.of(claim.getMetadata().getName(), Claims.results(claim)));
        return name -> known.computeIfAbsent(
                name,
                other -> claimSource
                        .claim(claim.getMetadata().getNamespace(), other)
                        .map(Claims::results)
                        .orElse(List.of()));
    }
}
