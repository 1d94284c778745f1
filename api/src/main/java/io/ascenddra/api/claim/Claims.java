package io.ascenddra.api.claim;

import io.ascenddra.api.Driver;
import io.ascenddra.api.device.DeviceName;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.NodeSelector;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodResourceClaim;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceRequestAllocationResult;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** Reads Kubernetes' claim objects, in which almost anything may be absent. */
public final class Claims {
    /** The remedy for a pod that is bound to a device which it cannot have. */
    public static final String RESCHEDULE =
            "delete the pod to reschedule it, and create it again if it has no controller";

    /** In a user namespace the runtime cannot give a device node another name, as a vNPU's needs. */
    public static final String VNPU_IN_USER_NAMESPACE =
            "a vNPU cannot be used with hostUsers: false; remove that field, or request a card or a share";

    private Claims() {}

    /** {@code namespace/name}. */
    public static String key(HasMetadata object) {
        return object.getMetadata().getNamespace() + "/" + object.getMetadata().getName();
    }

    public static boolean isAllocated(ResourceClaim claim) {
        return claim.getStatus() != null && claim.getStatus().getAllocation() != null;
    }

    /** The nodes to which its allocation ties it. */
    public static Optional<NodeSelector> nodeSelector(ResourceClaim claim) {
        return isAllocated(claim)
                ? Optional.ofNullable(claim.getStatus().getAllocation().getNodeSelector())
                : Optional.empty();
    }

    /** The scheduler ties a claim that has a node's devices to that node by name. */
    public static Optional<String> node(ResourceClaim claim) {
        return nodeSelector(claim).stream()
                .flatMap(selector -> selector.getNodeSelectorTerms().stream())
                .flatMap(term -> term.getMatchFields().stream())
                .flatMap(field -> field.getValues().stream())
                .findFirst();
    }

    /** The devices of this driver that the claim was given. */
    public static List<DeviceRequestAllocationResult> results(ResourceClaim claim) {
        if (!isAllocated(claim) || claim.getStatus().getAllocation().getDevices() == null) {
            return List.of();
        }
        return claim.getStatus().getAllocation().getDevices().getResults().stream()
                .filter(result -> Driver.NAME.equals(result.getDriver()))
                .toList();
    }

    /** Whether the claim has a device of one of these chips, also for admin access. */
    public static boolean usesChips(ResourceClaim claim, String node, Collection<Integer> chips) {
        return node(claim).equals(Optional.of(node))
                && results(claim).stream()
                        .flatMap(result -> DeviceName.parse(result.getDevice()).stream())
                        .anyMatch(device -> chips.contains(device.chip()));
    }

    /** Whether the status of an allocated claim describes this driver's devices. */
    public static boolean isDescribed(ResourceClaim claim) {
        return claim.getStatus().getDevices().stream().anyMatch(device -> Driver.NAME.equals(device.getDriver()));
    }

    /** The pod's own name for a claim that was made from a template. Anyone who can create a claim can write it. */
    public static Optional<String> podClaimName(ResourceClaim claim) {
        return Optional.ofNullable(claim.getMetadata().getAnnotations().get("resource.kubernetes.io/pod-claim-name"));
    }

    /** The pod that the claim was made for, and ends with. */
    public static Optional<OwnerReference> owningPod(ResourceClaim claim) {
        return claim.getMetadata().getOwnerReferences().stream()
                .filter(owner -> "Pod".equals(owner.getKind()))
                .findFirst();
    }

    public static boolean isAdminAccess(DeviceRequestAllocationResult result) {
        return Boolean.TRUE.equals(result.getAdminAccess());
    }

    /** The name by which containers refer to a result's request: {@code main} for {@code main/alternative}. */
    public static String mainRequest(DeviceRequestAllocationResult result) {
        return result.getRequest().split("/", 2)[0];
    }

    /** The name of the ResourceClaim behind one of a pod's claims; empty until one is made from the template. */
    public static Optional<String> nameOf(Pod pod, PodResourceClaim claim) {
        if (claim.getResourceClaimName() != null || pod.getStatus() == null) {
            return Optional.ofNullable(claim.getResourceClaimName());
        }
        return pod.getStatus().getResourceClaimStatuses().stream()
                .filter(status -> status.getName().equals(claim.getName()))
                .findFirst()
                .map(status -> status.getResourceClaimName());
    }

    /** Whether the pod will never run again, and so needs none of its claims. */
    public static boolean hasEnded(Pod pod) {
        String phase = pod.getStatus() == null ? null : pod.getStatus().getPhase();
        return "Succeeded".equals(phase) || "Failed".equals(phase);
    }
}
