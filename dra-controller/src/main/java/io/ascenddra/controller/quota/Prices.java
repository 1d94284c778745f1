package io.ascenddra.controller.quota;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import io.ascenddra.api.Bytes;
import io.ascenddra.api.Quantities;
import io.ascenddra.api.claim.Ask;
import io.ascenddra.api.claim.Claims;
import io.ascenddra.api.claim.Quota;
import io.ascenddra.api.device.Capacity;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.device.DeviceType;
import io.ascenddra.controller.demand.Classes;
import io.ascenddra.controller.layout.ChipLayout;
import io.ascenddra.controller.offers.Site;
import io.ascenddra.controller.slices.Devices;
import io.ascenddra.controller.snapshot.Allocation;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.resource.v1.Device;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaimSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What claims count for. Until the scheduler has chosen, that is the most that the cluster's devices could give them. */
public final class Prices {
    /** These differ on every node, and one node stands for all of its kind. */
    private static final Pattern UNIQUE = Pattern.compile("uuid|pciBusID");

    private final Classes classes;
    private final Function<String, Optional<Site>> sites;
    private final Supplier<List<Site>> kinds;
    private final Map<List<?>, Amounts> known = new HashMap<>();

    /** It remembers what it has worked out, so make a new one for each decision. */
    public Prices(Classes classes, Function<String, Optional<Site>> sites, Supplier<List<Site>> kindsOfNode) {
        this.classes = classes;
        this.sites = sites;
        kinds = Suppliers.memoize(kindsOfNode::get);
    }

    /** A claim that outlives its pods is allocated anew for each, with no admission, and so keeps its highest price. */
    Amounts of(ResourceClaim claim) {
        Optional<Amounts> given = Claims.node(claim).flatMap(sites).flatMap(site -> given(claim, site));
        return given.isPresent() && Claims.owningPod(claim).isPresent()
                ? given.get()
                : of(claim.getSpec()).orMore(given.orElse(Amounts.NONE));
    }

    Amounts of(ResourceClaimSpec spec) {
        return Stream.ofNullable(spec.getDevices())
                .flatMap(devices -> devices.getRequests().stream())
                .map(request -> Ask.alternatives(request).stream().map(this::of).reduce(Amounts.NONE, Amounts::orMore))
                .reduce(Amounts.NONE, Amounts::plus);
    }

    private Amounts of(Ask ask) {
        if (ask.adminAccess() || classes.types(ask).isEmpty()) {
            return Amounts.NONE;
        }
        Amounts each = known.computeIfAbsent(List.of(classes.expressions(ask), ask.amounts()), key -> ofOneDevice(ask));
        return each.times(ask.count()
                .orElseGet(() -> kinds.get().stream()
                        .mapToInt(site -> site.layout().chips().size())
                        .max()
                        .orElse(1)));
    }

    private Amounts ofOneDevice(Ask ask) {
        List<String> expressions = classes.expressions(ask).stream()
                .filter(UNIQUE.asPredicate().negate())
                .toList();
        Set<DeviceType> types = classes.types(ask);
        List<Amounts> matching = new ArrayList<>();
        List<Amounts> ofItsType = new ArrayList<>();
        for (Site site : kinds.get()) {
            for (ChipLayout chip : site.layout().chips()) {
                chip.devices().stream()
                        .filter(name -> types.contains(name.type()) && isFirstOfItsSize(name))
                        .forEach(name -> {
                            Device device = Devices.onOffer(name, chip, site.layout());
                            Amounts price = of(name, device, ask.capacities());
                            ofItsType.add(price);
                            if (Classes.isLargeEnough(ask.amounts(), device)
                                    && classes.selectors().mayAccept(expressions, device)) {
                                matching.add(price);
                            }
                        });
            }
        }
        // Its hardware may yet join the cluster.
        return (matching.isEmpty() ? ofItsType : matching)
                .stream().reduce(Amounts::orMore).orElseGet(() -> unseen(ask, types));
    }

    private static Amounts unseen(Ask ask, Set<DeviceType> types) {
        Quota asked = Quota.of(ask.capacities());
        return Amounts.of(
                types.contains(DeviceType.CARD) ? 1 : 0,
                types.equals(Set.of(DeviceType.SHARE)) ? asked.cores() : 100,
                asked.memory());
    }

    /** Empty if the node no longer reports one of its devices. */
    private static Optional<Amounts> given(ResourceClaim claim, Site site) {
        return Allocation.of(claim).stream()
                .map(allocation -> site.layout()
                        .chip(allocation.device().chip())
                        .filter(chip -> chip.devices().contains(allocation.device()))
                        .map(chip -> of(
                                allocation.device(),
                                Devices.onOffer(allocation.device(), chip, site.layout()),
                                allocation.consumed())))
                .reduce(Optional.of(Amounts.NONE), (sum, next) -> sum.flatMap(amounts -> next.map(amounts::plus)));
    }

    private static Amounts of(DeviceName name, Device device, Map<String, Quantity> asked) {
        if (name instanceof DeviceName.Share) {
            Quota quota = Quota.of(asked);
            return Amounts.of(0, quota.cores(), quota.memory());
        }
        Function<String, Quantity> capacity =
                key -> requireNonNull(device.getCapacity().get(key)).getValue();
        return Amounts.of(
                name instanceof DeviceName.Card ? 1 : 0,
                Quantities.wholeNumber(capacity.apply(Capacity.CORES)),
                Bytes.of(capacity.apply(Capacity.MEMORY)));
    }

    private static boolean isFirstOfItsSize(DeviceName name) {
        return !(name instanceof DeviceName.Partition partition && partition.place() > 0);
    }
}
