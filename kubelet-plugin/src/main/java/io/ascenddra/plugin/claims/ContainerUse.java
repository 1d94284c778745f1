package io.ascenddra.plugin.claims;

import io.ascenddra.plugin.ledger.Entry;
import io.ascenddra.plugin.ledger.Grant;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceRequestAllocationResult;
import java.util.List;
import java.util.function.Function;

/**
 * The devices that one container uses from the claim that is being prepared.
 *
 * @param otherNpus how many NPUs it uses from other claims; counted only if it also uses a vNPU
 */
record ContainerUse(PodContainer container, List<Entry.Item> items, long otherNpus) {

    static ContainerUse of(
            PodContainer container,
            String claim,
            List<Entry.Item> items,
            Function<String, List<DeviceRequestAllocationResult>> resultsOf) {
        List<Entry.Item> own = items.stream()
                .filter(item -> container.takes(claim, item.request()))
                .toList();
        boolean hasVnpu = own.stream().anyMatch(item -> item.grant() instanceof Grant.Partition);
        long others = hasVnpu
                ? container.devices(resultsOf).values().stream()
                                .mapToLong(List::size)
                                .sum()
                        - own.size()
                : 0;
        return new ContainerUse(container, own, others);
    }

    String name() {
        return container.name();
    }

    boolean privileged() {
        return container.privileged();
    }

    boolean has(Class<? extends Grant> kind) {
        return items.stream().anyMatch(item -> kind.isInstance(item.grant()));
    }
}
