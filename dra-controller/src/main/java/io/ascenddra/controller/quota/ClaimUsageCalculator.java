package io.ascenddra.controller.quota;

import com.google.common.base.Suppliers;
import io.ascenddra.allocation.device.NodeDevice;
import io.ascenddra.allocation.device.NodeDevices;
import io.ascenddra.allocation.device.NodeLayout;
import io.ascenddra.allocation.match.KnownDevices;
import io.ascenddra.allocation.match.RequestResolver;
import io.ascenddra.allocation.request.Alternative;
import io.ascenddra.allocation.request.Demand;
import io.ascenddra.allocation.request.NpuClaim;
import io.ascenddra.allocation.selector.CostBudget;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.catalog.Catalog;
import io.ascenddra.api.claim.ShareSize;
import io.ascenddra.api.device.DeviceType;
import io.ascenddra.translation.request.NodeTopology;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * What a claim is charged. Until it is allocated, that is the most that it could get: on the cluster's hardware where
 * the matcher can tell, and otherwise on any chip in the catalogue.
 */
public final class ClaimUsageCalculator {
    private final RequestResolver resolver;
    private final Catalog catalog;
    private final Function<String, Optional<NodeDevices>> nodes;
    private final Supplier<KnownDevices> known;
    private final Map<Alternative, QuotaAmounts> perDevice = new HashMap<>();

    /** It caches its results, so create a new one for each decision. */
    public ClaimUsageCalculator(
            RequestResolver resolver,
            Catalog catalog,
            Function<String, Optional<NodeDevices>> nodes,
            Supplier<KnownDevices> known) {
        this.resolver = resolver;
        this.catalog = catalog;
        this.nodes = nodes;
        this.known = Suppliers.memoize(known::get);
    }

    /**
     * A claim is charged its allocation only while it is reserved for the pod that owns it. Any other claim can be
     * allocated again for another pod, and so keeps the higher charge.
     */
    QuotaAmounts of(NpuClaim claim) {
        boolean servesItsOwner = claim.owner() != null
                && claim.reservedFor().contains(claim.owner().pod());
        return servesItsOwner ? allocatedTo(claim) : of(claim.demand()).orMore(allocatedTo(claim));
    }

    /** The demand's classes are not yet resolved. */
    QuotaAmounts of(Demand demand) {
        CostBudget budget = new CostBudget();
        return demand.requests().stream()
                .map(request -> request.alternatives().stream()
                        .map(alternative -> of(alternative, budget))
                        .reduce(QuotaAmounts.NONE, QuotaAmounts::orMore))
                .reduce(QuotaAmounts.NONE, QuotaAmounts::plus);
    }

    /** A device that its node no longer reports counts as the largest of its type. */
    QuotaAmounts allocatedTo(NpuClaim claim) {
        Optional<NodeLayout> layout = claim.node().flatMap(nodes).map(NodeDevices::layout);
        return claim.devices().stream()
                .map(allocated -> layout.flatMap(found -> found.device(allocated.device()))
                        .map(device -> cost(device, allocated.consumed()))
                        .orElseGet(() -> largest(Set.of(allocated.device().type()), allocated.consumed())))
                .reduce(QuotaAmounts.NONE, QuotaAmounts::plus);
    }

    private QuotaAmounts of(Alternative alternative, CostBudget budget) {
        if (alternative.adminAccess()) {
            return QuotaAmounts.NONE;
        }
        return perDevice
                .computeIfAbsent(alternative, key -> ofOneDevice(alternative, budget))
                .times(alternative.count().orElseGet(this::mostChips));
    }

    private QuotaAmounts ofOneDevice(Alternative unresolved, CostBudget budget) {
        Set<DeviceType> types = Alternative.ALL_TYPES;
        try {
            Alternative wanted = resolver.resolve(unresolved, budget);
            types = wanted.types();
            List<KnownDevices.Result> results = known.get().match(wanted, resolver.matcher(), budget);
            List<KnownDevices.Result> inCluster =
                    results.stream().filter(KnownDevices.Result::inCluster).toList();
            // If nothing in the cluster matches, matching hardware may join later.
            boolean decided = !inCluster.isEmpty()
                    && results.stream().noneMatch(result -> result.match().isUndecided());
            return (decided ? inCluster : results)
                    .stream()
                            .map(result -> cost(result.device(), wanted.capacity()))
                            .reduce(QuotaAmounts::orMore)
                            .orElseGet(() -> largest(wanted.types(), wanted.capacity()));
        } catch (RefusedException overBudget) {
            return largest(types, unresolved.capacity());
        }
    }

    private QuotaAmounts largest(Set<DeviceType> types, Map<String, Long> capacity) {
        return known.get()
                .all()
                .filter(device -> types.contains(device.type()))
                .map(device -> cost(device, capacity))
                .reduce(QuotaAmounts.NONE, QuotaAmounts::orMore);
    }

    /** The chips of the cluster's largest node, or of the catalogue's largest server if the cluster has no chips. */
    private int mostChips() {
        return known.get()
                .mostChips()
                .orElseGet(() -> catalog.models().values().stream()
                        .mapToInt(model -> NodeTopology.largestOf(model).chips())
                        .max()
                        .orElse(1));
    }

    private static QuotaAmounts cost(NodeDevice device, Map<String, Long> capacity) {
        ShareSize size = device.sizeFor(capacity);
        return QuotaAmounts.of(device.type() == DeviceType.CARD ? 1 : 0, size.cores(), size.memory());
    }
}
