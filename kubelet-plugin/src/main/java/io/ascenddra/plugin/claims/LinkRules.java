package io.ascenddra.plugin.claims;

import static java.util.stream.Collectors.toSet;

import io.ascenddra.api.RefusedException;
import io.ascenddra.api.claim.Claims;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.node.Chip;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceRequestAllocationResult;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Refuses a chip with a broken link to a pod that has several chips. The slices prevent that allocation, but the link
 * can break after it.
 */
final class LinkRules {
    private LinkRules() {}

    static void check(
            String claim,
            List<PodContainer> containers,
            Function<String, List<DeviceRequestAllocationResult>> resultsOf,
            List<Chip> chips) {
        Set<Integer> own = linkedChips(Stream.of(claim), resultsOf);
        for (Chip chip : chips) {
            if (chip.brokenLink() == null || !own.contains(chip.index())) {
                continue;
            }
            Stream<String> ofPod = containers.stream()
                    .flatMap(container -> container.references().stream())
                    .map(PodContainer.Reference::claim);
            if (linkedChips(Stream.concat(Stream.of(claim), ofPod), resultsOf).size() > 1) {
                throw new RefusedException("chip %d serves only pods with one chip, because %s; wait, or "
                                .formatted(chip.index(), chip.brokenLink())
                        + Claims.RESCHEDULE);
            }
        }
    }

    private static Set<Integer> linkedChips(
            Stream<String> claims, Function<String, List<DeviceRequestAllocationResult>> resultsOf) {
        return claims.flatMap(claim -> resultsOf.apply(claim).stream())
                .filter(result -> !Claims.isAdminAccess(result))
                .flatMap(result -> DeviceName.parse(result.getDevice()).stream())
                .filter(device -> device.type().usesLinks())
                .map(DeviceName::chip)
                .collect(toSet());
    }
}
