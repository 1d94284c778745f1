package io.ascenddra.allocation.request;

import static java.util.Objects.requireNonNullElse;

import io.ascenddra.api.claim.Claims;
import io.ascenddra.api.device.Capacity;
import io.ascenddra.api.device.DeviceName;
import io.fabric8.kubernetes.api.model.NodeSelector;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceRequestAllocationResult;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What is kept of a ResourceClaim, of any driver.
 *
 * @param allocation null until the scheduler has allocated it
 * @param owner null unless a pod owns it
 */
public record NpuClaim(
        String namespace,
        String name,
        String uid,
        Demand demand,
        @Nullable Allocation allocation,
        @Nullable Owner owner) {
    /** The name that stands for the one claim that the scheduler makes of a pod's extended resources. */
    public static final String EXTENDED_RESOURCES = "extended.resources";

    /**
     * The result of scheduling.
     *
     * @param node null unless it is tied to one node by name
     * @param nodes null if every node can use it
     * @param devices this driver's, other than for admin access
     * @param pods those that it is reserved for
     * @param described whether {@code status.devices} has entries of this driver
     */
    public record Allocation(
            @Nullable String node,
            @Nullable NodeSelector nodes,
            List<AllocatedDevice> devices,
            List<PodRef> pods,
            boolean described) {}

    /** {@code podClaim} is the pod's own name for the claim. Anyone who can create a claim can write both fields. */
    public record Owner(PodRef pod, @Nullable String podClaim) {}

    public static NpuClaim of(ResourceClaim claim) {
        return of(claim, Demand.of(claim));
    }

    /** For a caller that has parsed the claim's demand already. */
    public static NpuClaim of(ResourceClaim claim, Demand demand) {
        ObjectMeta metadata = claim.getMetadata();
        String namespace = requireNonNullElse(metadata.getNamespace(), "");
        Map<String, String> annotations = metadata.getAnnotations();
        String podClaim = annotations.containsKey("resource.kubernetes.io/extended-resource-claim")
                ? EXTENDED_RESOURCES
                : Claims.podClaimName(claim).orElse(null);
        return new NpuClaim(
                namespace,
                requireNonNullElse(metadata.getName(), ""),
                requireNonNullElse(metadata.getUid(), ""),
                demand.withinLimits(),
                Claims.isAllocated(claim) ? allocation(claim, namespace) : null,
                Claims.owningPod(claim)
                        .map(pod -> new Owner(
                                new PodRef(namespace, pod.getName(), pod.getUid()), isName(podClaim) ? podClaim : null))
                        .orElse(null));
    }

    public String key() {
        return namespace + "/" + name;
    }

    public boolean isAllocated() {
        return allocation != null;
    }

    public Optional<String> node() {
        return Optional.ofNullable(allocation).map(Allocation::node);
    }

    public List<AllocatedDevice> devices() {
        return allocation == null ? List.of() : allocation.devices();
    }

    public List<PodRef> reservedFor() {
        return allocation == null ? List.of() : allocation.pods();
    }

    /** An annotation can have 256Ki, and a pod's name for a claim has 63 characters. */
    private static boolean isName(@Nullable String text) {
        return text != null && text.length() <= 63;
    }

    private static Allocation allocation(ResourceClaim claim, String namespace) {
        List<PodRef> pods = claim.getStatus().getReservedFor().stream()
                .filter(consumer -> "pods".equals(consumer.getResource()))
                .map(consumer -> new PodRef(namespace, consumer.getName(), consumer.getUid()))
                .toList();
        List<AllocatedDevice> devices = new ArrayList<>();
        for (DeviceRequestAllocationResult result : Claims.results(claim)) {
            DeviceName.parse(result.getDevice())
                    .filter(device -> !Claims.isAdminAccess(result))
                    .ifPresent(device -> devices.add(new AllocatedDevice(
                            claim.getMetadata().getUid(),
                            devices.size(),
                            result.getPool(),
                            device,
                            Capacity.amounts(result.getConsumedCapacity()),
                            pods)));
        }
        return new Allocation(
                Claims.node(claim).orElse(null),
                Claims.nodeSelector(claim).orElse(null),
                List.copyOf(devices),
                pods,
                Claims.isDescribed(claim));
    }
}
