package io.ascenddra.plugin.claims;

import io.ascenddra.allocation.request.Demand;
import io.ascenddra.allocation.request.DeviceParameters;
import io.ascenddra.api.RefusedException;
import io.ascenddra.api.claim.Claims;
import io.ascenddra.api.claim.Parameters;
import io.ascenddra.api.claim.Policy;
import io.ascenddra.api.claim.ShareSize;
import io.ascenddra.api.device.Capacity;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.node.Chip;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.plugin.ledger.Entry;
import io.ascenddra.plugin.ledger.Grant;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceRequestAllocationResult;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Converts a claim's allocation results and parameters into grants, or refuses the claim. */
public record AllocationResolver(String node, Supplier<List<Chip>> chips, Settings settings) {
    public boolean isOnThisNode(ResourceClaim claim) {
        return Claims.node(claim).equals(Optional.of(node))
                && !Claims.results(claim).isEmpty();
    }

    public List<Entry.Item> of(ResourceClaim claim) {
        DeviceParameters parameters = Configs.of(claim);
        return Claims.results(claim).stream()
                .map(result -> new Entry.Item(
                        Claims.mainRequest(result),
                        result.getPool(),
                        result.getDevice(),
                        result.getShareID(),
                        grant(claim, result, parameters)))
                .toList();
    }

    private Grant grant(ResourceClaim claim, DeviceRequestAllocationResult result, DeviceParameters parameters) {
        DeviceName device = DeviceName.parse(result.getDevice()).orElseThrow(() -> notAllocatable(result));
        Chip chip = chips.get().stream()
                .filter(found -> found.index() == device.chip())
                .findFirst()
                .orElseThrow(() -> notAllocatable(result));
        if (Claims.isAdminAccess(result)) {
            return adminAccess(device);
        }
        if (chip.fault() != null) {
            throw new RefusedException(
                    "chip %d is unhealthy (%s); wait, or ".formatted(chip.index(), chip.fault()) + Claims.RESCHEDULE);
        }
        if (device instanceof DeviceName.Partition partition) {
            refuseIfPresent(chip.cannotSplit());
            return new Grant.Partition(chip.index(), partition.template(), null);
        }
        if (device instanceof DeviceName.Card) {
            boolean shared = parameters
                    .find(result.getRequest(), Parameters.CardConfig.class)
                    .map(Parameters.CardConfig::shared)
                    .orElse(false);
            if (shared && chip.cannotShare() != null) {
                throw new RefusedException(
                        "chip %d cannot serve shared: true (%s); remove that parameter, or select another node"
                                .formatted(chip.index(), chip.cannotShare()));
            }
            return new Grant.Card(chip.index(), shared);
        }
        refuseIfPresent(chip.cannotShare());
        if (device instanceof DeviceName.Spare) {
            ShareSize size = consumed(claim, result);
            parameters.checkSpare(result.getRequest(), size);
            return Grant.Share.borrowed(chip.index(), size);
        }
        Policy chosen = parameters.chosenPolicy(result.getRequest());
        return device instanceof DeviceName.FixedShare
                ? fixedShare(chip, result, chosen, parameters)
                : shareOf(chip, result, consumed(claim, result), chosen, parameters);
    }

    private static Grant adminAccess(DeviceName device) {
        if (device instanceof DeviceName.Partition) {
            throw new RefusedException(
                    "a vNPU serves one container, so it allows no adminAccess; request class ascend-npu");
        }
        if (device instanceof DeviceName.Spare) {
            throw new RefusedException(
                    "spare capacity allows no adminAccess; request class ascend-npu or ascend-share");
        }
        return new Grant.AdminAccess(device.chip());
    }

    /** A fixed share always comes with cores. Policy best-effort is still allowed, and gives up the guarantee. */
    private Grant fixedShare(
            Chip chip, DeviceRequestAllocationResult result, @Nullable Policy chosen, DeviceParameters parameters) {
        ShareSize size = settings.fixed(node, chip.index())
                .flatMap(fixed -> fixed.shareSizeOn(chip))
                .orElseThrow(() -> notAllocatable(result));
        ShareSize effective = chosen == Policy.BEST_EFFORT ? new ShareSize(0, size.memory()) : size;
        return shareOf(chip, result, effective, chosen, parameters);
    }

    private static ShareSize consumed(ResourceClaim claim, DeviceRequestAllocationResult result) {
        boolean namesMemory = Demand.of(claim).alternatives().stream()
                .anyMatch(alternative -> alternative.name().equals(result.getRequest())
                        && alternative.capacity().containsKey(Capacity.MEMORY));
        if (!namesMemory) {
            throw new RefusedException("request %s is a share without memory; add capacity.requests.memory, such as 8Gi"
                    .formatted(result.getRequest()));
        }
        return ShareSize.of(Capacity.amounts(result.getConsumedCapacity()));
    }

    private static Grant shareOf(
            Chip chip,
            DeviceRequestAllocationResult result,
            ShareSize size,
            @Nullable Policy chosen,
            DeviceParameters parameters) {
        Policy policy = parameters.policyFor(chosen, size);
        return new Grant.Share(
                chip.index(),
                size,
                policy,
                parameters.isLatencySensitive(result.getRequest(), policy),
                null,
                parameters.lends(result.getRequest()) ? Grant.Lending.LENDS : Grant.Lending.REFUSES);
    }

    private static void refuseIfPresent(@Nullable String reason) {
        if (reason != null) {
            throw new RefusedException(reason);
        }
    }

    private static RefusedException notAllocatable(DeviceRequestAllocationResult result) {
        return new RefusedException(
                "device %s is not allocatable on this node; use a class that selects by the attribute type, and create the pod again"
                        .formatted(result.getDevice()));
    }
}
