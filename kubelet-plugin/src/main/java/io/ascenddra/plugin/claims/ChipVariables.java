package io.ascenddra.plugin.claims;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.joining;

import io.ascenddra.api.catalog.Catalog;
import io.ascenddra.api.node.Chip;
import io.ascenddra.api.node.VendorChipNames;
import io.ascenddra.plugin.ledger.RequestEdits;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.EnvVarSource;
import io.fabric8.kubernetes.api.model.ObjectFieldSelector;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceRequestAllocationResult;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * The variables that tell a container the physical ids of its chips, from all its claims. The kubelet resolves a
 * {@code fieldRef} before the controller can annotate the pod, so a variable that reads Huawei's annotation is set here too.
 *
 * @param chips those of the node
 */
record ChipVariables(
        List<Chip> chips, Catalog catalog, Function<String, List<DeviceRequestAllocationResult>> resultsOf) {
    /** Huawei's samples fill the first from the annotation, for its runtime. Both select devices. */
    private static final Set<String> RESERVED =
            Set.of("ASCEND_VISIBLE_DEVICES", RequestEdits.VISIBLE_DEVICES, RequestEdits.CHIP_IDS);

    /** For one request of the claim. CDI edits its users alike, so it is empty unless they have the same chips. */
    Map<String, String> of(String claim, List<PodContainer> users) {
        List<List<Integer>> lists =
                users.stream().map(user -> user.chips(resultsOf)).distinct().toList();
        if (lists.size() != 1 || users.stream().anyMatch(user -> differsByPod(claim, user))) {
            return Map.of();
        }
        List<Integer> ids = lists.get(0);
        List<Chip> own =
                chips.stream().filter(chip -> ids.contains(chip.index())).toList();
        List<EnvVar> declared =
                users.stream().flatMap(user -> user.spec().getEnv().stream()).toList();
        Map<String, String> variables = new HashMap<>();
        declared.stream()
                .filter(ChipVariables::readsAnnotation)
                .forEach(variable -> variables.put(
                        variable.getName(),
                        variable.getValueFrom().getFieldRef().getFieldPath().contains(VendorChipNames.GIVEN)
                                ? VendorChipNames.of(own, catalog)
                                : RequestEdits.BY_NODE));
        declared.stream()
                .filter(not(ChipVariables::readsAnnotation))
                .forEach(variable -> variables.remove(variable.getName()));
        variables.put(RequestEdits.CHIP_IDS, ids.stream().map(String::valueOf).collect(joining(",")));
        return variables;
    }

    /** Replicas may share one claim and have another each. Only the latter can carry a replica's list. */
    private static boolean differsByPod(String claim, PodContainer user) {
        List<String> own = user.references().stream()
                .filter(PodContainer.Reference::madeForPod)
                .map(PodContainer.Reference::claim)
                .toList();
        return !own.isEmpty() && !own.contains(claim);
    }

    private static boolean readsAnnotation(EnvVar variable) {
        return !RESERVED.contains(variable.getName())
                && Optional.ofNullable(variable.getValueFrom())
                        .map(EnvVarSource::getFieldRef)
                        .map(ObjectFieldSelector::getFieldPath)
                        .filter(VendorChipNames::isReadBy)
                        .isPresent();
    }
}
