package io.ascenddra.controller.cache;

import static java.util.stream.Collectors.toMap;

import io.ascenddra.allocation.request.AllocatedDevice;
import io.ascenddra.allocation.request.NpuClaim;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Every ResourceClaim of the cluster, and this driver's allocated devices by node. */
public final class ClaimCache {
    private final ObjectCache<NpuClaim> claims = new ObjectCache<>();
    private final Map<String, Set<AllocatedDevice>> byNode = new ConcurrentHashMap<>();
    private volatile Instant lastAllocation = Instant.EPOCH;
    private volatile Instant lastLoan = Instant.EPOCH;

    /** Some claims and all allocations at one moment, so that no claim is both pending and allocated, or neither. */
    record View(
            Map<String, NpuClaim> claims,
            Map<String, Set<AllocatedDevice>> allocations,
            Instant lastAllocation,
            Instant lastLoan) {}

    /** Returns after the first list. */
    ClaimCache(KubernetesClient client, SkippedObjects skipped) {
        claims.addListener(this::index);
        claims.watch(
                client.resources(ResourceClaim.class).inAnyNamespace(),
                claim -> Optional.of(NpuClaim.of(claim)),
                skipped);
    }

    public void addListener(ObjectCache.Listener<NpuClaim> listener) {
        claims.addListener(listener);
    }

    public Optional<NpuClaim> get(String namespace, String name) {
        return claims.get(namespace + "/" + name);
    }

    public Optional<NpuClaim> byUid(String uid) {
        return claims.values().stream().filter(claim -> claim.uid().equals(uid)).findAny();
    }

    Set<AllocatedDevice> allocationsOn(String node) {
        return byNode.getOrDefault(node, Set.of());
    }

    /** The keys are {@code namespace/name}. */
    View view(Set<String> keys) {
        return claims.atomically(() -> new View(
                keys.stream().flatMap(key -> claims.get(key).stream()).collect(toMap(NpuClaim::key, claim -> claim)),
                Map.copyOf(byNode),
                lastAllocation,
                lastLoan));
    }

    private void index(@Nullable NpuClaim before, @Nullable NpuClaim after) {
        if (after != null && after.isAllocated() && (before == null || !before.isAllocated())) {
            if (after.devices().stream().anyMatch(AllocatedDevice::isSpare)) {
                lastLoan = Instant.now();
            } else {
                lastAllocation = Instant.now();
            }
        }
        Stream.of(before, after)
                .filter(claim -> claim != null && !claim.devices().isEmpty())
                .flatMap(claim -> claim.node().stream())
                .distinct()
                .forEach(node -> {
                    Set<AllocatedDevice> devices = new HashSet<>(allocationsOn(node));
                    devicesOn(node, before).forEach(devices::remove);
                    devices.addAll(devicesOn(node, after));
                    byNode.compute(node, (name, old) -> devices.isEmpty() ? null : Set.copyOf(devices));
                });
    }

    private static List<AllocatedDevice> devicesOn(String node, @Nullable NpuClaim claim) {
        return claim != null && claim.node().equals(Optional.of(node)) ? claim.devices() : List.of();
    }
}
