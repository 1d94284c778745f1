package io.ascenddra.plugin.claims;

import io.ascenddra.allocation.request.Alternative;
import io.ascenddra.allocation.request.Demand;
import io.ascenddra.api.claim.Claims;
import io.ascenddra.api.claim.ShareSize;
import io.ascenddra.api.node.Chip;
import io.ascenddra.api.usage.BillingKey;
import io.ascenddra.api.usage.ReservedResources;
import io.ascenddra.plugin.ledger.Entry;
import io.ascenddra.plugin.ledger.Grant;
import io.ascenddra.plugin.ledger.UsageRecord;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceRequestAllocationResult;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Builds a claim's usage record. Metering cannot look the data up later, when the claim or the chip may be gone. */
public record UsageRecordBuilder(AllocationResolver resolver) {
    public UsageRecord rebuilt(ResourceClaim claim, List<Entry.Item> items) {
        return of(claim, items, List.of(), null);
    }

    UsageRecord of(ResourceClaim claim, List<Entry.Item> items, List<ContainerUse> uses, @Nullable Long since) {
        List<DeviceRequestAllocationResult> results = Claims.results(claim);
        List<ReservedResources> resources = IntStream.range(0, items.size())
                .mapToObj(i -> resources(deviceClass(claim, results.get(i)), items.get(i), uses))
                .toList();
        return claim.getStatus().getReservedFor().stream()
                .filter(consumer -> "pods".equals(consumer.getResource()))
                .findFirst()
                .map(pod -> new UsageRecord(since, pod.getName(), pod.getUid(), resources))
                .orElse(new UsageRecord(since, "", "", resources));
    }

    private ReservedResources resources(String deviceClass, Entry.Item item, List<ContainerUse> uses) {
        Chip chip = resolver.chips().get().stream()
                .filter(found -> found.index() == item.grant().chip())
                .findFirst()
                .orElseThrow();
        ShareSize size = new ShareSize(100, chip.memory());
        String policy = "";
        if (item.grant() instanceof Grant.Partition partition) {
            size = chip.sizeOf(partition.template(), resolver.settings().catalog());
        } else if (item.grant() instanceof Grant.Share share) {
            size = share.size();
            policy = share.borrows() ? BillingKey.SPARE : share.policy().toString();
        }
        List<String> containers = uses.stream()
                .filter(use -> use.items().contains(item))
                .map(ContainerUse::name)
                .toList();
        return new ReservedResources(deviceClass, chip.model(), policy, size.cores(), size.memory(), containers);
    }

    private static String deviceClass(ResourceClaim claim, DeviceRequestAllocationResult result) {
        return Demand.of(claim).alternatives().stream()
                .filter(alternative -> alternative.name().equals(result.getRequest()))
                .map(Alternative::deviceClass)
                .findFirst()
                .orElse("");
    }
}
