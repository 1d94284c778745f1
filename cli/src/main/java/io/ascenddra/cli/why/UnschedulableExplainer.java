package io.ascenddra.cli.why;

import static java.util.Comparator.comparingInt;

import io.ascenddra.allocation.request.Alternative;
import io.ascenddra.allocation.request.NodeConstraints;
import io.ascenddra.allocation.selector.SelectorEvaluator;
import io.ascenddra.api.claim.Claims;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Finds what an unscheduled pod lacks, by placing its requests on each node that it may use. */
final class UnschedulableExplainer {
    private UnschedulableExplainer() {}

    static Answer of(Pod pod, List<ResourceClaim> claims, ClusterSnapshot market, String schedulersWord) {
        List<List<Alternative>> asked = claims.stream()
                .filter(claim -> !Claims.isAllocated(claim))
                .flatMap(claim -> claim.getSpec().getDevices().getRequests().stream())
                .map(Alternative::alternatives)
                .toList();
        for (Alternative ask : asked.stream().flatMap(List::stream).toList()) {
            if (!market.classes().containsKey(ask.deviceClass())) {
                return Answer.waits(
                        "Its DeviceClass %s does not exist.".formatted(ask.deviceClass()),
                        "Use one of: %s."
                                .formatted(String.join(
                                        ", ", new TreeSet<>(market.classes().keySet()))));
            }
        }
        List<List<Need>> requests = forNpus(asked, market);
        if (requests.isEmpty()) {
            return Answer.waits("It needs no NPU that it does not have yet. " + schedulersWord, "");
        }
        List<Room> offering =
                market.rooms().stream().filter(room -> !room.wares().isEmpty()).toList();
        if (offering.isEmpty()) {
            return Answer.waits("No node offers an NPU.", "Run kubectl npu doctor.");
        }
        NodeConstraints reach = NodeConstraints.of(
                pod.getSpec(),
                claims.stream()
                        .flatMap(claim -> Claims.nodeSelector(claim).stream())
                        .toList());
        List<Room> rooms = offering.stream().filter(reach::includes).toList();
        if (rooms.isEmpty()) {
            return Answer.waits(
                    "It may use 0 of the %d nodes with NPUs.".formatted(offering.size()),
                    "Check its nodeSelector, affinity and tolerations, and whether the nodes are cordoned.");
        }
        boolean constrained = claims.stream()
                .anyMatch(
                        claim -> !claim.getSpec().getDevices().getConstraints().isEmpty());
        return among(rooms, requests, constrained, schedulersWord);
    }

    private static Answer among(
            List<Room> rooms, List<List<Need>> requests, boolean constrained, String schedulersWord) {
        for (List<Need> alternatives : requests) {
            if (alternatives.stream().noneMatch(need -> rooms.stream().anyMatch(room -> room.satisfies(need)))) {
                // The last alternative is the least that its author would accept.
                return new Lack(alternatives.get(alternatives.size() - 1), rooms).answer();
            }
        }
        Room nearest =
                rooms.stream().max(comparingInt(room -> placed(requests, room))).orElseThrow();
        int placed = placed(requests, nearest);
        if (placed < requests.size()) {
            return Answer.waits(
                    "Its %d requests must fit one node; the nearest is %s, with room for %d of them."
                            .formatted(requests.size(), nearest.name(), placed),
                    "Wait for other pods to end, or split it into several pods.");
        }
        return Answer.waits(
                "%s has enough free NPUs%s. %s"
                        .formatted(
                                nearest.name(),
                                constrained ? ", but perhaps no set that meets the claim's constraints" : "",
                                schedulersWord),
                constrained
                        ? "Loosen the constraints, or wait for a matching set."
                        : "If that lasts, run kubectl npu doctor.");
    }

    private static int placed(List<List<Need>> requests, Room room) {
        int placed = 0;
        Room rest = room;
        for (List<Need> alternatives : requests) {
            Optional<Need> chosen =
                    alternatives.stream().filter(rest::satisfies).findFirst();
            if (chosen.isPresent()) {
                rest = rest.take(chosen.get());
                placed++;
            }
        }
        return placed;
    }

    /** Leaves out what takes nothing from a chip: admin access, and other drivers' devices. */
    private static List<List<Need>> forNpus(List<List<Alternative>> asked, ClusterSnapshot market) {
        SelectorEvaluator selectors = new SelectorEvaluator();
        List<List<Need>> requests = new ArrayList<>();
        for (List<Alternative> alternatives : asked) {
            List<Need> needs = new ArrayList<>();
            for (Alternative ask : alternatives) {
                List<String> ofClass = market.classes().getOrDefault(ask.deviceClass(), List.of());
                List<String> all = Stream.concat(
                                ofClass.stream(), SelectorEvaluator.expressions(ask.selectors()).stream())
                        .toList();
                if (!ask.adminAccess() && !selectors.typesAcceptedBy(ofClass).isEmpty()) {
                    needs.add(new Need(ask, device -> selectors.mayAccept(all, device)));
                }
            }
            if (!needs.isEmpty()) {
                requests.add(needs);
            }
        }
        return requests;
    }
}
