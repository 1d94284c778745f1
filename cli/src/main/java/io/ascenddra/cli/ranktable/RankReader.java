package io.ascenddra.cli.ranktable;

import static java.util.Comparator.comparingInt;
import static java.util.stream.Collectors.toMap;

import io.ascenddra.api.Driver;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.claim.Claims;
import io.ascenddra.api.device.Attribute;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.device.DeviceType;
import io.ascenddra.api.node.DeviceDetails;
import io.ascenddra.api.node.SuperPod;
import io.ascenddra.cli.cluster.Cluster;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceRequestAllocationResult;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Reads the pods' chips from their claims' status, which a tenant may read. NpuNodes and slices are closed to it. */
record RankReader(Cluster cluster) {
    private static final int LONGEST_SERVER_ID = 64;

    /** Within a pod they are in the order of the physical ids, which is that of CANN's devices. */
    List<Rank> read(List<Pod> pods) {
        Map<String, ResourceClaim> claims = cluster.list(ResourceClaim.class).stream()
                .collect(toMap(claim -> claim.getMetadata().getName(), claim -> claim));
        return pods.stream()
                .flatMap(pod -> claimNames(pod)
                        .flatMap(name -> ranks(pod, claim(claims, name, pod)))
                        .sorted(comparingInt(Rank::chip)))
                .toList();
    }

    private static Stream<String> claimNames(Pod pod) {
        return Stream.concat(
                        pod.getSpec().getResourceClaims().stream().flatMap(claim -> Claims.nameOf(pod, claim).stream()),
                        Stream.ofNullable(pod.getStatus().getExtendedResourceClaimStatus())
                                .map(status -> status.getResourceClaimName()))
                .distinct();
    }

    private static ResourceClaim claim(Map<String, ResourceClaim> claims, String name, Pod pod) {
        ResourceClaim claim = claims.get(name);
        if (claim == null || !Claims.isAllocated(claim)) {
            throw new RefusedException("pod %s has lost its claim %s; try again when the job has settled"
                    .formatted(pod.getMetadata().getName(), name));
        }
        return claim;
    }

    private static Stream<Rank> ranks(Pod pod, ResourceClaim claim) {
        return Claims.results(claim).stream()
                .filter(result -> !Claims.isAdminAccess(result))
                .map(result -> rank(pod, claim, result));
    }

    private static Rank rank(Pod pod, ResourceClaim claim, DeviceRequestAllocationResult result) {
        String name = pod.getMetadata().getName();
        DeviceType type =
                DeviceName.parse(result.getDevice()).map(DeviceName::type).orElse(DeviceType.CARD);
        if (type == DeviceType.PARTITION) {
            throw new RefusedException(
                    "pod %s has a vNPU, which Huawei does not support in distributed jobs; request cards or shares"
                            .formatted(name));
        }
        JsonNode data = claim.getStatus().getDevices().stream()
                .filter(device -> Driver.NAME.equals(device.getDriver())
                        && result.getDevice().equals(device.getDevice())
                        && Objects.equals(result.getShareID(), device.getShareID()))
                .flatMap(device -> Stream.ofNullable(device.getData()))
                .map(found -> JsonMapper.shared().<JsonNode>valueToTree(found))
                .filter(found -> found.path(Attribute.INDEX).isInt())
                .findFirst()
                .orElseThrow(() -> new RefusedException(
                        "claim %s does not describe %s in its status yet; try again in a few seconds. If this stays, the driver's controller is down or the feature gate DRAResourceClaimDeviceStatus is off"
                                .formatted(claim.getMetadata().getName(), result.getDevice())));
        String node = pod.getSpec().getNodeName();
        return new Rank(
                name,
                node.length() <= LONGEST_SERVER_ID ? node : pod.getStatus().getHostIP(),
                data.path(Attribute.INDEX).intValue(),
                data.path(Attribute.MODEL).asString(""),
                type == DeviceType.SHARE || type == DeviceType.SPARE,
                data.path(DeviceDetails.ADDRESS).stringValue(null),
                SuperPod.ATTRIBUTES.stream().allMatch(key -> data.path(key).isIntegralNumber())
                        ? new SuperPod(
                                data.path(Attribute.SUPER_POD_ID).asLong(0),
                                data.path(Attribute.SERVER_INDEX).asInt(0),
                                data.path(Attribute.SDID).asLong(0))
                        : null);
    }
}
