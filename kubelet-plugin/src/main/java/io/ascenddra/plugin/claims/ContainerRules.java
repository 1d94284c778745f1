package io.ascenddra.plugin.claims;

import io.ascenddra.api.RefusedException;
import io.ascenddra.api.claim.Claims;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.device.DeviceType;
import io.ascenddra.plugin.ledger.Entry;
import io.ascenddra.plugin.ledger.Grant;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceRequestAllocationResult;
import java.util.List;
import java.util.stream.Stream;

/**
 * Refuses pods whose containers use NPUs in a way that the hardware forbids. Such a pod would otherwise start, and then
 * fail with only an error code.
 */
final class ContainerRules {
    private ContainerRules() {}

    /** The uses are in the order in which the containers start. */
    static void check(List<ContainerUse> uses) {
        for (int i = 0; i < uses.size(); i++) {
            ContainerUse use = uses.get(i);
            checkAlone(use);
            uses.subList(0, i).stream()
                    .filter(earlier -> !earlier.container().finishesFirst())
                    .forEach(earlier -> checkTogether(earlier, use));
        }
    }

    /** {@code devices} are all those of a pod that has spare capacity. */
    static void checkBorrower(Stream<DeviceRequestAllocationResult> devices) {
        if (devices.flatMap(result -> DeviceName.parse(result.getDevice()).stream())
                .anyMatch(device -> device.type() != DeviceType.SPARE)) {
            throw new RefusedException(
                    "the pod has spare capacity and another NPU, which it would lose with the loan; request them in separate pods");
        }
    }

    private static void checkAlone(ContainerUse use) {
        if (use.has(Grant.Partition.class) && use.items().size() + use.otherNpus() > 1) {
            throw new RefusedException(
                    "container %s gets a vNPU and another NPU, but a container with a vNPU can have no other; give each to its own container, or request cards or shares"
                            .formatted(use.name()));
        }
        if (use.has(Grant.Partition.class) && use.container().inUserNamespace()) {
            throw new RefusedException(Claims.VNPU_IN_USER_NAMESPACE).in("container " + use.name());
        }
        if (use.has(Grant.Share.class) && use.container().mounts("/etc/ld.so.preload")) {
            throw new RefusedException(
                    "container %s mounts a volume at /etc/ld.so.preload or /etc, but its share needs that file for the shim; remove the mount, and name your libraries in LD_PRELOAD"
                            .formatted(use.name()));
        }
        if (use.privileged() && (use.has(Grant.Partition.class) || use.has(Grant.Share.class))) {
            throw new RefusedException(
                    "container %s is privileged, so it would see all of the node's chips instead of its vNPU or share; remove privileged, or request cards"
                            .formatted(use.name()));
        }
    }

    private static void checkTogether(ContainerUse one, ContainerUse other) {
        for (Entry.Item item : one.items()) {
            if (!other.items().contains(item)) {
                continue;
            }
            String both =
                    "containers %s and %s both use request %s".formatted(one.name(), other.name(), item.request());
            if (item.grant() instanceof Grant.Partition) {
                throw new RefusedException(
                        both + ", but a vNPU serves one container; give each its own, or request a share");
            }
            // A privileged container does not hold a chip exclusively.
            if (item.grant() instanceof Grant.Card card && !card.shared() && !one.privileged() && !other.privileged()) {
                throw new RefusedException(both
                        + ", but a card serves one container; add parameters of kind CardConfig with shared: true");
            }
        }
    }
}
