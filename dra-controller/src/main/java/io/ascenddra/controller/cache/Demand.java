package io.ascenddra.controller.cache;

import static java.util.stream.Collectors.toSet;

import io.ascenddra.allocation.request.Alternative;
import io.ascenddra.allocation.request.NodeConstraints;
import io.ascenddra.allocation.request.PodRef;
import io.ascenddra.allocation.request.RequestResolver;
import io.ascenddra.allocation.selector.SelectorEvaluator;
import io.ascenddra.api.claim.Claims;
import io.ascenddra.api.claim.Packing;
import io.ascenddra.api.claim.ShareSize;
import io.ascenddra.api.device.Capacity;
import io.ascenddra.api.device.DeviceType;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceClass;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads what an unscheduled pod waits for from its claims and their classes. */
public record Demand(Map<String, ResourceClaim> claims, RequestResolver classes) {
    public Demand(
            SelectorEvaluator selectors,
            Map<String, ResourceClaim> claims,
            Function<String, @Nullable DeviceClass> classes) {
        this(claims, new RequestResolver(selectors, classes));
    }

    /** Empty if it waits for no NPU, or for something else first. */
    public Optional<PendingPod> of(Pod pod) {
        List<ResourceClaim> own = pod.getSpec().getResourceClaims().stream()
                .flatMap(claim -> Claims.nameOf(pod, claim).stream())
                .flatMap(name -> Stream.ofNullable(claims.get(pod.getMetadata().getNamespace() + "/" + name)))
                .toList();
        if (own.size() < pod.getSpec().getResourceClaims().size()
                || !pod.getSpec().getSchedulingGates().isEmpty()
                || pod.isMarkedForDeletion()) {
            return Optional.empty();
        }
        List<List<Alternative>> requests = own.stream()
                .filter(claim -> !Claims.isAllocated(claim))
                .flatMap(claim -> claim.getSpec().getDevices().getRequests().stream())
                .map(Alternative::alternatives)
                .toList();
        List<Alternative> asks = requests.stream().flatMap(List::stream).toList();
        Set<DeviceType> wants =
                asks.stream().flatMap(ask -> classes.types(ask).stream()).collect(toSet());
        if (wants.isEmpty()) {
            return Optional.empty();
        }
        boolean unschedulable = isUnschedulable(pod);
        return Optional.of(new PendingPod(
                new PodRef(
                        pod.getMetadata().getNamespace(),
                        pod.getMetadata().getName(),
                        pod.getMetadata().getUid()),
                NodeConstraints.of(
                        pod.getSpec(),
                        own.stream()
                                .flatMap(claim -> Claims.nodeSelector(claim).stream())
                                .toList()),
                requests.stream()
                        .map(request -> steered(
                                request,
                                unschedulable,
                                Packing.of(pod.getMetadata().getAnnotations())))
                        .filter(found -> !found.isEmpty())
                        .toList(),
                wants,
                asks.stream()
                        .anyMatch(ask -> ask.adminAccess() && classes.types(ask).contains(DeviceType.CARD)),
                unschedulable));
    }

    /** Opening a chip for a fallback could take the very chip that the first choice was about to get. */
    private List<SteeredAsk> steered(List<Alternative> alternatives, boolean unschedulable, Packing packing) {
        if (!unschedulable
                && alternatives.stream()
                        .limit(1)
                        .allMatch(ask -> steered(ask, packing).isEmpty())) {
            return List.of();
        }
        return alternatives.stream()
                .flatMap(ask -> steered(ask, packing).stream())
                .toList();
    }

    private Optional<SteeredAsk> steered(Alternative ask, Packing packing) {
        boolean seated = ask.capacities().containsKey(Capacity.SEATS);
        int count = ask.count().orElse(1);
        if (classes.isShare(ask)) {
            return Optional.of(new SteeredAsk.Shares(
                    classes.expressions(ask), count, ShareSize.of(ask.capacities()), seated ? packing : null));
        }
        return seated && classes.types(ask).equals(Set.of(DeviceType.PARTITION))
                ? Optional.of(new SteeredAsk.Vnpus(classes.expressions(ask), count, ask.amounts(), packing))
                : Optional.empty();
    }

    private static boolean isUnschedulable(Pod pod) {
        return pod.getStatus() != null
                && pod.getStatus().getConditions().stream()
                        .anyMatch(condition ->
                                "PodScheduled".equals(condition.getType()) && "False".equals(condition.getStatus()));
    }
}
