package io.ascenddra.controller.quota;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import io.ascenddra.allocation.device.ChipLayout;
import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.device.SliceDevices;
import io.ascenddra.allocation.request.AllocatedDevice;
import io.ascenddra.allocation.request.Alternative;
import io.ascenddra.allocation.request.RequestResolver;
import io.ascenddra.api.Bytes;
import io.ascenddra.api.Quantities;
import io.ascenddra.api.claim.Claims;
import io.ascenddra.api.claim.ShareSize;
import io.ascenddra.api.device.Capacity;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.device.DeviceType;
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
public final class ClaimUsageCalculator {
    /** These differ on every node, and one node stands for all of its kind. */
    private static final Pattern UNIQUE = Pattern.compile("uuid|pciBusID");

    private final RequestResolver classes;
    private final Function<String, Optional<NodeDevices>> sites;
    private final Supplier<List<NodeDevices>> kinds;
    private final Map<List<?>, QuotaAmounts> known = new HashMap<>();

    /** It remembers what it has worked out, so make a new one for each decision. */
    public ClaimUsageCalculator(
            RequestResolver classes,
            Function<String, Optional<NodeDevices>> sites,
            Supplier<List<NodeDevices>> kindsOfNode) {
        this.classes = classes;
        this.sites = sites;
        kinds = Suppliers.memoize(kindsOfNode::get);
    }

    /** A claim that outlives its pods is allocated anew for each, with no admission, and so keeps its highest price. */
    QuotaAmounts of(ResourceClaim claim) {
        Optional<QuotaAmounts> given = Claims.node(claim).flatMap(sites).flatMap(site -> given(claim, site));
        return given.isPresent() && Claims.owningPod(claim).isPresent()
                ? given.get()
                : of(claim.getSpec()).orMore(given.orElse(QuotaAmounts.NONE));
    }

    QuotaAmounts of(ResourceClaimSpec spec) {
        return Stream.ofNullable(spec.getDevices())
                .flatMap(devices -> devices.getRequests().stream())
                .map(request -> Alternative.alternatives(request).stream()
                        .map(this::of)
                        .reduce(QuotaAmounts.NONE, QuotaAmounts::orMore))
                .reduce(QuotaAmounts.NONE, QuotaAmounts::plus);
    }

    private QuotaAmounts of(Alternative ask) {
        if (ask.adminAccess() || classes.types(ask).isEmpty()) {
            return QuotaAmounts.NONE;
        }
        QuotaAmounts each =
                known.computeIfAbsent(List.of(classes.expressions(ask), ask.amounts()), key -> ofOneDevice(ask));
        return each.times(ask.count()
                .orElseGet(() -> kinds.get().stream()
                        .mapToInt(site -> site.layout().chips().size())
                        .max()
                        .orElse(1)));
    }

    private QuotaAmounts ofOneDevice(Alternative ask) {
        List<String> expressions = classes.expressions(ask).stream()
                .filter(UNIQUE.asPredicate().negate())
                .toList();
        Set<DeviceType> types = classes.types(ask);
        List<QuotaAmounts> matching = new ArrayList<>();
        List<QuotaAmounts> ofItsType = new ArrayList<>();
        for (NodeDevices site : kinds.get()) {
            for (ChipLayout chip : site.layout().chips()) {
                chip.devices().stream()
                        .filter(name -> types.contains(name.type()) && isFirstOfItsSize(name))
                        .forEach(name -> {
                            Device device = SliceDevices.onOffer(name, chip, site.layout());
                            QuotaAmounts price = of(name, device, ask.capacities());
                            ofItsType.add(price);
                            if (RequestResolver.isLargeEnough(ask.amounts(), device)
                                    && classes.selectors().mayAccept(expressions, device)) {
                                matching.add(price);
                            }
                        });
            }
        }
        // Its hardware may yet join the cluster.
        return (matching.isEmpty() ? ofItsType : matching)
                .stream().reduce(QuotaAmounts::orMore).orElseGet(() -> unseen(ask, types));
    }

    private static QuotaAmounts unseen(Alternative ask, Set<DeviceType> types) {
        ShareSize asked = ShareSize.of(ask.capacities());
        return QuotaAmounts.of(
                types.contains(DeviceType.CARD) ? 1 : 0,
                types.equals(Set.of(DeviceType.SHARE)) ? asked.cores() : 100,
                asked.memory());
    }

    /** Empty if the node no longer reports one of its devices. */
    private static Optional<QuotaAmounts> given(ResourceClaim claim, NodeDevices site) {
        return AllocatedDevice.of(claim).stream()
                .map(allocation -> site.layout()
                        .chip(allocation.device().chip())
                        .filter(chip -> chip.devices().contains(allocation.device()))
                        .map(chip -> of(
                                allocation.device(),
                                SliceDevices.onOffer(allocation.device(), chip, site.layout()),
                                allocation.consumed())))
                .reduce(Optional.of(QuotaAmounts.NONE), (sum, next) -> sum.flatMap(amounts -> next.map(amounts::plus)));
    }

    private static QuotaAmounts of(DeviceName name, Device device, Map<String, Quantity> asked) {
        if (name instanceof DeviceName.Share) {
            ShareSize quota = ShareSize.of(asked);
            return QuotaAmounts.of(0, quota.cores(), quota.memory());
        }
        Function<String, Quantity> capacity =
                key -> requireNonNull(device.getCapacity().get(key)).getValue();
        return QuotaAmounts.of(
                name instanceof DeviceName.Card ? 1 : 0,
                Quantities.wholeNumber(capacity.apply(Capacity.CORES)),
                Bytes.of(capacity.apply(Capacity.MEMORY)));
    }

    private static boolean isFirstOfItsSize(DeviceName name) {
        return !(name instanceof DeviceName.Partition partition && partition.place() > 0);
    }
}
