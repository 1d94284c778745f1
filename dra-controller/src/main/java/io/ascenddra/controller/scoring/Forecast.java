package io.ascenddra.controller.scoring;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingInt;

import io.ascenddra.api.catalog.Template;
import io.ascenddra.api.claim.Ask;
import io.ascenddra.api.claim.Claims;
import io.ascenddra.api.claim.Quota;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.device.DeviceType;
import io.ascenddra.api.fit.Booking;
import io.ascenddra.api.fit.Bookings;
import io.ascenddra.api.fit.ChipUse;
import io.ascenddra.controller.demand.Classes;
import io.ascenddra.controller.layout.ChipLayout;
import io.ascenddra.controller.offers.Site;
import io.ascenddra.controller.slices.Devices;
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

    private final Classes classes;
    private final List<Ask> asks;
    private final Map<Size, Boolean> answers = new HashMap<>();

    private record Size(String request, String model, Template template) {}

    /** Takes each request's first alternative that is ours. */
    Forecast(List<ResourceClaim> claims, Classes classes) {
        this.classes = classes;
        asks = claims.stream()
                .filter(claim -> !Claims.isAllocated(claim))
                .flatMap(claim -> claim.getSpec().getDevices().getRequests().stream())
                .flatMap(request -> Ask.alternatives(request).stream()
                        .filter(ask -> !ask.adminAccess() && !classes.types(ask).isEmpty())
                        .limit(1))
                .toList();
    }

    boolean wantsNothing() {
        return asks.isEmpty();
    }

    Landing on(Site site, Bookings before) {
        Bookings after = before;
        for (Ask ask : asks) {
            for (int i = 0; i < ask.count().orElse(site.layout().chips().size()); i++) {
                Booking next = next(ask, site, after).orElse(null);
                if (next == null) {
                    return Landing.of(site.name(), before, after, ask.count().isEmpty());
                }
                after = after.with(next);
            }
        }
        return Landing.of(site.name(), before, after, true);
    }

    private Optional<Booking> next(Ask ask, Site site, Bookings held) {
        Set<DeviceType> types = classes.types(ask);
        Stream<ChipLayout> chips = site.layout().chips().stream()
                .filter(chip -> chip.chip().fault() == null)
                .sorted(comparing(chip -> held.useOf(chip.index()) == ChipUse.IDLE));
        Stream<Booking> choices;
        if (types.contains(DeviceType.CARD)) {
            choices =
                    chips.sorted(comparing(chip -> -chip.index())).map(chip -> new Booking.Whole(chip.index(), HOLDER));
        } else if (types.contains(DeviceType.PARTITION)) {
            choices = chips.flatMap(chip -> vnpus(ask, site, chip));
        } else {
            Quota asked = Quota.of(ask.capacities());
            choices = chips.map(chip ->
                    new Booking.Share(chip.index(), HOLDER, chip.fixedQuota().orElse(asked)));
        }
        return choices.filter(choice -> held.obstacleTo(choice).isEmpty()).findFirst();
    }

    private Stream<Booking> vnpus(Ask ask, Site site, ChipLayout chip) {
        return chip.splitting().templates().stream()
                .sorted(comparingInt(Template::aiCores))
                .filter(template ->
                        answers.computeIfAbsent(new Size(ask.name(), chip.chip().model(), template), size -> {
                            DeviceName name = new DeviceName.Partition(chip.index(), template.name(), 0);
                            return classes.mayTake(ask, Devices.onOffer(name, chip, site.layout()));
                        }))
                .map(template -> new Booking.Partition(chip.index(), HOLDER, template.name(), null));
    }
}
