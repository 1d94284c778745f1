package io.ascenddra.plugin.kubelet;

import static java.util.stream.Collectors.joining;

import io.ascenddra.daemon.EventSpec;
import io.ascenddra.plugin.ledger.Entry;
import io.ascenddra.plugin.ledger.UsageRecord;
import java.util.Optional;
import java.util.stream.IntStream;

/** Finds the requests that no container names. The warning at apply misses a claim that comes after its pod, and custom workloads. */
final class UnusedRequests {
    private UnusedRequests() {}

    /** For an entry that was just built from its claim and its pod. */
    static Optional<EventSpec> warning(Entry entry) {
        UsageRecord usage = entry.usage();
        String requests = IntStream.range(0, usage.resources().size())
                .filter(item -> usage.resources().get(item).containers().isEmpty())
                .mapToObj(item -> entry.items().get(item).request())
                .distinct()
                .collect(joining(", "));
        if (requests.isEmpty() || usage.pod().isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(EventSpec.warning(
                entry.pod(),
                "NpuClaimUnused",
                "%s: no container names request %s, so the pod holds NPUs that it cannot use; add the claim to a container's resources.claims"
                        .formatted(entry.holder(), requests)));
    }
}
