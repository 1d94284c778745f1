package io.ascenddra.controller.steering;

import static java.util.Comparator.comparingInt;

import io.ascenddra.allocation.capacity.ChipAllocation;
import io.ascenddra.allocation.capacity.NodeAllocations;
import io.ascenddra.allocation.device.ChipLayout;
import io.ascenddra.allocation.device.DeviceAvailability;
import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.device.SliceDevices;
import io.ascenddra.allocation.request.RequestResolver;
import io.ascenddra.allocation.selector.SelectorEvaluator;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.controller.cache.PendingPod;
import io.ascenddra.controller.cache.SteeredAsk;
import io.fabric8.kubernetes.api.model.resource.v1.Device;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Chooses the devices of one node for one pod. */
final class Fitter {
    private static final String HOLDER = "a waiting claim";

    private final SelectorEvaluator selectors;
    private final Map<Question, Boolean> answers = new HashMap<>();

    private record Question(SteeredAsk ask, String node, DeviceName device) {}

    record Pick(DeviceName device, ChipAllocation booking) {}

    Fitter(SelectorEvaluator selectors) {
        this.selectors = selectors;
    }

    /**
     * Empty unless every request fits.
     *
     * @param chips in order of preference
     * @param promised the vNPU places that earlier pods of this round were given
     */
    List<Pick> fit(
            PendingPod pod, NodeDevices site, List<ChipLayout> chips, NodeAllocations held, Set<DeviceName> promised) {
        List<Pick> picks = List.of();
        for (List<SteeredAsk> alternatives : pod.steered()) {
            List<Pick> before = picks;
            picks = alternatives.stream()
                    .map(ask -> extend(before, ask, site, chips, held, promised))
                    .filter(found -> !found.isEmpty())
                    .findFirst()
                    .orElse(List.of());
            if (picks.isEmpty()) {
                break;
            }
        }
        return picks;
    }

    private List<Pick> extend(
            List<Pick> before,
            SteeredAsk ask,
            NodeDevices site,
            List<ChipLayout> chips,
            NodeAllocations held,
            Set<DeviceName> promised) {
        List<Pick> picks = new ArrayList<>(before);
        for (int i = 0; i < ask.count(); i++) {
            NodeAllocations all =
                    picks.stream().map(Pick::booking).reduce(held, NodeAllocations::with, (one, other) -> other);
            // Before 1.36.2 the scheduler cannot take one share device twice for a pod, and a vNPU's place serves one.
            Optional<Pick> next = chips.stream()
                    .flatMap(chip -> choices(ask, site, chip, promised)
                            .filter(pick -> picks.stream()
                                    .noneMatch(other -> other.device().equals(pick.device())))
                            .filter(pick ->
                                    all.obstacleTo(pick.booking()).isEmpty() && accepts(ask, site, chip, pick.device()))
                            .limit(1))
                    .findFirst();
            if (next.isEmpty()) {
                return List.of();
            }
            picks.add(next.get());
        }
        return picks;
    }

    private static Stream<Pick> choices(SteeredAsk ask, NodeDevices site, ChipLayout chip, Set<DeviceName> promised) {
        if (ask instanceof SteeredAsk.Shares shares) {
            return Stream.of(new Pick(
                    new DeviceName.Share(chip.index()),
                    new ChipAllocation.Share(chip.index(), HOLDER, shares.quota())));
        }
        return chip.devices().stream()
                .filter(device -> device instanceof DeviceName.Partition && !promised.contains(device))
                .filter(device -> site.node().allocations().stream()
                        .noneMatch(taken -> taken.device().equals(device)))
                .sorted(comparingInt(
                        device -> chip.templateOf(device).orElseThrow().aiCores()))
                .map(device -> new Pick(
                        device,
                        new ChipAllocation.Partition(
                                chip.index(), HOLDER, ((DeviceName.Partition) device).template(), null)));
    }

    private boolean accepts(SteeredAsk ask, NodeDevices site, ChipLayout chip, DeviceName name) {
        return answers.computeIfAbsent(new Question(ask, site.name(), name), question -> {
            if (DeviceAvailability.obstacleTo(name, site, chip).isPresent()) {
                return false;
            }
            Device device = SliceDevices.onOffer(name, chip, site.layout());
            return (!(ask instanceof SteeredAsk.Vnpus vnpus) || RequestResolver.isLargeEnough(vnpus.amounts(), device))
                    && selectors.mayAccept(ask.selectors(), device);
        });
    }
}
