package io.ascenddra.controller.quota;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Suppliers;
import com.google.common.collect.Maps;
import io.ascenddra.allocation.device.NodeDevice;
import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.match.KnownDevices;
import io.ascenddra.allocation.match.RequestResolver;
import io.ascenddra.allocation.request.AllocatedDevice;
import io.ascenddra.allocation.request.Alternative;
import io.ascenddra.allocation.request.Demand;
import io.ascenddra.allocation.request.NpuClaim;
import io.ascenddra.allocation.selector.CostBudget;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.claim.ShareSize;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.device.DeviceType;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.translation.request.NodeTopology;
import io.ascenddra.translation.vendor.ResourceMeasure;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * What a claim is charged. Until it is allocated, that is the most that it could get: on the cluster's hardware where
 * the matcher can tell, and otherwise on any chip in the catalogue.
 */
final class ClaimUsageCalculator {
    private final RequestResolver resolver;
    private final Settings settings;
    private final Function<String, Optional<NodeDevices>> nodes;
    private final Supplier<KnownDevices> known;
    private final Set<String> vendorKeys;
    private final Map<Alternative, QuotaAmounts> perDevice = new HashMap<>();

    /**
     * It caches its results, so create a new one for each decision.
     *
     * @param vendorKeys the legacy quota keys to charge, besides this driver's
     */
    ClaimUsageCalculator(
            RequestResolver resolver,
            Settings settings,
            Function<String, Optional<NodeDevices>> nodes,
            Supplier<KnownDevices> known,
            Set<String> vendorKeys) {
        this.resolver = resolver;
        this.settings = settings;
        this.nodes = nodes;
        this.known = Suppliers.memoize(known::get);
        this.vendorKeys = vendorKeys;
    }

    /** An allocated claim counts as what it got. If it is allocated again, that allocation is checked too. */
    QuotaAmounts of(NpuClaim claim) {
        return claim.isAllocated() ? allocatedTo(claim) : of(claim.demand());
    }

    /** The demand's classes are not yet resolved. */
    QuotaAmounts of(Demand demand) {
        CostBudget budget = new CostBudget();
        return total(demand, alternative -> resolver.resolve(alternative, budget), budget);
    }

    QuotaAmounts ofResolved(Demand demand) {
        return total(demand, UnaryOperator.identity(), new CostBudget());
    }

    private QuotaAmounts allocatedTo(NpuClaim claim) {
        Optional<NodeDevices> node = claim.node().flatMap(nodes);
        return claim.devices().stream()
                .map(allocated -> node.flatMap(found -> cost(allocated, found)).orElseGet(() -> largestLike(allocated)))
                .reduce(QuotaAmounts.NONE, QuotaAmounts::plus);
    }

    /** The settings may have split the chip another way since, so this does not look for the device in the layout. */
    private Optional<QuotaAmounts> cost(AllocatedDevice allocated, NodeDevices node) {
        return node.layout().chip(allocated.device().chip()).flatMap(chip -> {
            NodeDevice device = new NodeDevice(allocated.device(), chip, "");
            Optional<ShareSize> size = allocated.device() instanceof DeviceName.FixedShare
                    ? preparedSize(allocated, node).or(chip::fixedSize)
                    : Optional.of(device.sizeFor(allocated.consumed()));
            return size.map(found -> cost(device, found));
        });
    }

    private static Optional<ShareSize> preparedSize(AllocatedDevice share, NodeDevices node) {
        return node.state().report().prepared().stream()
                .filter(prepared -> prepared.claimUid().equals(share.claimUid())
                        && prepared.device().equals(share.device().toString())
                        && prepared.memory() != null)
                .findAny()
                .map(prepared ->
                        new ShareSize(requireNonNullElse(prepared.cores(), 0), requireNonNull(prepared.memory())));
    }

    /** For a device whose chip is no longer reported. */
    private QuotaAmounts largestLike(AllocatedDevice allocated) {
        DeviceName name = allocated.device();
        if (name instanceof DeviceName.Spare) {
            return QuotaAmounts.ofSpare(ShareSize.of(allocated.consumed()).memory());
        }
        return largest(
                device -> device.type() == name.type() && (device.isDivisible() || !(name instanceof DeviceName.Share)),
                allocated.consumed());
    }

    private QuotaAmounts total(Demand demand, UnaryOperator<Alternative> resolve, CostBudget budget) {
        return demand.requests().stream()
                .map(request -> request.alternatives().stream()
                        .filter(alternative -> !alternative.adminAccess())
                        .map(alternative -> perDevice
                                .computeIfAbsent(alternative, key -> ofOneDevice(alternative, resolve, budget))
                                .times(alternative.count().orElseGet(this::mostChips)))
                        .reduce(QuotaAmounts.NONE, QuotaAmounts::orMore))
                .reduce(QuotaAmounts.NONE, QuotaAmounts::plus);
    }

    private QuotaAmounts ofOneDevice(Alternative given, UnaryOperator<Alternative> resolve, CostBudget budget) {
        Alternative wanted = given;
        List<KnownDevices.Result> results;
        try {
            wanted = resolve.apply(given);
            results = known.get().match(wanted, resolver.matcher(), budget);
        } catch (RefusedException overBudget) {
            results = List.of();
        }
        List<KnownDevices.Result> inCluster =
                results.stream().filter(KnownDevices.Result::inCluster).toList();
        // If nothing in the cluster matches, matching hardware may join later.
        boolean decided = !inCluster.isEmpty()
                && results.stream().noneMatch(result -> result.match().isUndecided());
        Set<DeviceType> types = wanted.types();
        return (decided ? inCluster : results)
                .stream()
                        .map(result -> cost(result.device(), result.device().sizeFor(given.capacity())))
                        .reduce(QuotaAmounts::orMore)
                        .orElseGet(() -> largest(device -> types.contains(device.type()), given.capacity()));
    }

    private QuotaAmounts largest(Predicate<NodeDevice> candidates, Map<String, Long> capacity) {
        return known.get()
                .all()
                .filter(candidates)
                .map(device -> cost(device, device.sizeFor(capacity)))
                .reduce(QuotaAmounts.NONE, QuotaAmounts::orMore);
    }

    /** The chips of the cluster's largest node, or of the catalogue's largest server if the cluster has no chips. */
    private int mostChips() {
        return known.get()
                .mostChips()
                .orElseGet(() -> settings.catalog().models().values().stream()
                        .mapToInt(model -> NodeTopology.largestOf(model).chips())
                        .max()
                        .orElse(1));
    }

    private QuotaAmounts cost(NodeDevice device, ShareSize size) {
        if (device.type() == DeviceType.SPARE) {
            return QuotaAmounts.ofSpare(size.memory());
        }
        ResourceMeasure measure = new ResourceMeasure(settings);
        return QuotaAmounts.of(device.type() == DeviceType.CARD ? 1 : 0, size.cores(), size.memory())
                .plus(new QuotaAmounts(Maps.toMap(
                        vendorKeys,
                        key -> measure.of(
                                VendorResourceUsage.resourceOf(key),
                                device.chip().chip(),
                                device.template().orElse(null),
                                size))));
    }
}
