package io.ascenddra.plugin.claims;

import static java.util.stream.Collectors.toSet;

import io.ascenddra.api.RefusedException;
import io.ascenddra.api.catalog.Catalog;
import io.ascenddra.api.claim.Claims;
import io.ascenddra.api.node.Chip;
import io.ascenddra.plugin.ledger.Entry;
import io.ascenddra.plugin.ledger.RequestEdits;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceRequestAllocationResult;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Decides the CDI edits that depend on a pod's containers.
 *
 * <p>A privileged container can open every chip, so a variable confines CANN to its cards. CDI never joins the values of
 * a variable, so each of the container's requests carries the list of all its cards, from every claim. CDI also edits
 * all containers of a request alike, so a request carries a list only if it is right for all of them.
 */
final class RequestEditsBuilder {
    private final List<Chip> chips;
    private final Catalog catalog;
    private final List<PodContainer> containers;
    private final Function<String, List<DeviceRequestAllocationResult>> resultsOf;

    RequestEditsBuilder(
            AllocationResolver node,
            List<PodContainer> containers,
            Function<String, List<DeviceRequestAllocationResult>> resultsOf) {
        chips = node.chips().get();
        catalog = node.settings().catalog();
        this.containers = containers;
        this.resultsOf = resultsOf;
    }

    Map<String, RequestEdits> of(ResourceClaim source, List<Entry.Item> items) {
        String claim = source.getMetadata().getName();
        // Anyone can write the annotation, and it becomes part of a path.
        RequestEdits.Metadata metadata = new RequestEdits.Metadata(Claims.podClaimName(source)
                .filter(name -> name.matches("[a-z0-9-]{1,63}"))
                .orElse(null));
        Map<String, RequestEdits> edits = new HashMap<>();
        for (Entry.Item item : items) {
            edits.put(
                    item.request(),
                    new RequestEdits(
                            carried(claim, item.request()),
                            users(claim, item.request()).anyMatch(user -> user.mounts(RequestEdits.NETWORK_CONFIG)),
                            RequestEdits.HCCL_PORT_RANGES.stream()
                                    .filter(name -> users(claim, item.request()).anyMatch(user -> user.sets(name)))
                                    .toList(),
                            users(claim, item.request())
                                            .anyMatch(user -> user.mounts(RequestEdits.Metadata.FOLDER)
                                                    || user.mounts("/var" + RequestEdits.Metadata.FOLDER))
                                    ? null
                                    : metadata,
                            new ChipVariables(chips, catalog, resultsOf)
                                    .of(claim, users(claim, item.request()).toList())));
        }
        edits.values().removeIf(RequestEdits.NONE::equals);
        return edits;
    }

    /** Refuses a pod with a privileged container whose list no request can carry. */
    void check() {
        for (PodContainer container : containers) {
            if (!visibleChips(container).isEmpty()
                    && container.devices(resultsOf).entrySet().stream()
                            .allMatch(claim -> claim.getValue().stream()
                                    .allMatch(result -> carried(claim.getKey(), Claims.mainRequest(result))
                                            .isEmpty()))) {
                throw new RefusedException(
                        "container %s is privileged and shares each of its requests with a container that is not, or that has other cards, so it cannot be confined to its own; remove privileged, which cards do not need, or make those containers privileged with the same cards"
                                .formatted(container.name()));
            }
        }
    }

    private Stream<PodContainer> users(String claim, String request) {
        return containers.stream().filter(container -> container.takes(claim, request));
    }

    private List<Integer> carried(String claim, String request) {
        List<List<Integer>> lists =
                users(claim, request).map(this::visibleChips).distinct().toList();
        return lists.size() == 1 ? lists.get(0) : List.of();
    }

    /** Empty for a container that needs no confinement. One with admin access is meant to see every chip. */
    private List<Integer> visibleChips(PodContainer container) {
        if (!container.privileged()) {
            return List.of();
        }
        if (container.devices(resultsOf).values().stream().flatMap(List::stream).anyMatch(Claims::isAdminAccess)) {
            return List.of();
        }
        List<Integer> own = container.chips(resultsOf);
        return container
                .variable(RequestEdits.VISIBLE_DEVICES)
                .flatMap(value -> chosen(RequestEdits.inCannOrder(own, chips), value))
                .orElse(own);
    }

    /** The container's own value counts its cards from 0, as it would without privilege. Empty if it names others. */
    private static Optional<List<Integer>> chosen(List<Integer> own, String value) {
        Set<String> named = Stream.of(value.split(",", -1)).map(String::strip).collect(toSet());
        List<Integer> chips = IntStream.range(0, own.size())
                .filter(position -> named.contains(Integer.toString(position)))
                .mapToObj(own::get)
                .toList();
        return chips.size() == named.size() ? Optional.of(chips) : Optional.empty();
    }
}
