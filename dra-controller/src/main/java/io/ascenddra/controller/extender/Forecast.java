package io.ascenddra.controller.extender;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingInt;

import io.ascenddra.allocation.capacity.ChipAllocation;
import io.ascenddra.allocation.capacity.ChipUse;
import io.ascenddra.allocation.capacity.NodeAllocations;
import io.ascenddra.allocation.device.ChipLayout;
import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.device.SliceDevices;
import io.ascenddra.allocation.request.Alternative;
import io.ascenddra.allocation.request.RequestResolver;
import io.ascenddra.api.catalog.Template;
import io.ascenddra.api.claim.Claims;
import io.ascenddra.api.claim.ShareSize;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.device.DeviceType;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Foresees which chips the scheduler would give one pod, from the order of devices in a slice. The scheduler has found
 * that the nodes fit, so selectors matter only for the size of a vNPU.
 */
final class Forecast {
    private static final String HOLDER = "the pod being scored";

    private final RequestResolver classes;
    private final List<Alternative> asks;
    private final Map<Size, Boolean> answers = new HashMap<>();

    private record Size(String request, String model, Template template) {}

    /** Takes each request's first alternative that is ours. */
    Forecast(List<ResourceClaim> claims, RequestResolver classes) {
        this.classes = classes;
        asks = claims.stream()
                .filter(claim -> !Claims.isAllocated(claim))
                .flatMap(claim -> claim.getSpec().getDevices().getRequests().stream())
                .flatMap(request -> Alternative.alternatives(request).stream()
                        .filter(ask -> !ask.adminAccess() && !classes.types(ask).isEmpty())
                        .limit(1))
                .toList();
    }

    boolean wantsNothing() {
        return asks.isEmpty();
    }

    NodeScore on(NodeDevices site, NodeAllocations before) {
        NodeAllocations after = before;
        for (Alternative ask : asks) {
            for (int i = 0; i < ask.count().orElse(site.layout().chips().size()); i++) {
                ChipAllocation next = next(ask, site, after).orElse(null);
                if (next == null) {
                    return NodeScore.of(site.name(), before, after, ask.count().isEmpty());
                }
                after = after.with(next);
            }
        }
        return NodeScore.of(site.name(), before, after, true);
    }

    private Optional<ChipAllocation> next(Alternative ask, NodeDevices site, NodeAllocations held) {
        Set<DeviceType> types = classes.types(ask);
        Stream<ChipLayout> chips = site.layout().chips().stream()
                .filter(chip -> chip.chip().fault() == null)
                .sorted(comparing(chip -> held.useOf(chip.index()) == ChipUse.IDLE));
        Stream<ChipAllocation> choices;
        if (types.contains(DeviceType.CARD)) {
            choices = chips.sorted(comparing(chip -> -chip.index()))
                    .map(chip -> new ChipAllocation.Whole(chip.index(), HOLDER));
        } else if (types.contains(DeviceType.PARTITION)) {
            choices = chips.flatMap(chip -> vnpus(ask, site, chip));
        } else {
            ShareSize asked = ShareSize.of(ask.capacities());
            choices = chips.map(chip -> new ChipAllocation.Share(
                    chip.index(), HOLDER, chip.fixedQuota().orElse(asked)));
        }
        return choices.filter(choice -> held.obstacleTo(choice).isEmpty()).findFirst();
    }

    private Stream<ChipAllocation> vnpus(Alternative ask, NodeDevices site, ChipLayout chip) {
        return chip.splitting().templates().stream()
                .sorted(comparingInt(Template::aiCores))
                .filter(template ->
                        answers.computeIfAbsent(new Size(ask.name(), chip.chip().model(), template), size -> {
                            DeviceName name = new DeviceName.Partition(chip.index(), template.name(), 0);
                            return classes.mayTake(ask, SliceDevices.onOffer(name, chip, site.layout()));
                        }))
                .map(template -> new ChipAllocation.Partition(chip.index(), HOLDER, template.name(), null));
    }
}
