package io.ascenddra.allocation.capacity;

import io.ascenddra.api.Bytes;
import io.ascenddra.api.catalog.Catalog;
import io.ascenddra.api.catalog.Model;
import io.ascenddra.api.catalog.Splitting;
import io.ascenddra.api.catalog.Template;
import io.ascenddra.api.catalog.Unit;
import io.ascenddra.api.claim.ShareSize;
import io.ascenddra.api.device.Capacity;
import io.ascenddra.api.node.Chip;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What is allocated on one node's chips, and the one rule for what else fits. The plugin and the controller use it.
 *
 * @param cores by chip, those that its shares may have together; a chip that is not listed offers its own
 */
public record NodeAllocations(
        Catalog catalog, List<Chip> chips, List<ChipAllocation> held, Map<Integer, Integer> cores) {
    public NodeAllocations(Catalog catalog, List<Chip> chips, List<ChipAllocation> held) {
        this(catalog, chips, held, Map.of());
    }

    public int coresOnOffer(int chip) {
        return cores.getOrDefault(chip, Capacity.CORES_PER_CHIP);
    }

    /** The same chips, with these in place of what is held. */
    public NodeAllocations holding(List<ChipAllocation> others) {
        return new NodeAllocations(catalog, chips, others, cores);
    }

    public NodeAllocations with(ChipAllocation allocation) {
        return holding(Stream.concat(held.stream(), Stream.of(allocation)).toList());
    }

    public NodeAllocations without(Predicate<ChipAllocation> unwanted) {
        return holding(held.stream().filter(unwanted.negate()).toList());
    }

    public List<ChipAllocation> on(int chip) {
        return held.stream().filter(allocation -> allocation.chip() == chip).toList();
    }

    public ChipUse useOf(int chip) {
        return on(chip).stream().findFirst().map(ChipUse::of).orElse(ChipUse.IDLE);
    }

    public Optional<Chip> chip(int index) {
        return chips.stream().filter(chip -> chip.index() == index).findFirst();
    }

    /** Why the allocation does not fit beside what is held; empty if it does. */
    public Optional<String> obstacleTo(ChipAllocation wanted) {
        Chip chip = chip(wanted.chip()).orElse(null);
        if (chip == null) {
            return Optional.of("this node has no chip " + wanted.chip());
        }
        return otherUse(wanted).or(() -> otherUseOfCard(chip, wanted)).or(() -> {
            if (wanted instanceof ChipAllocation.Partition partition) {
                return noRoomFor(partition, chip);
            }
            return wanted instanceof ChipAllocation.Share share ? noRoomFor(share, chip) : Optional.empty();
        });
    }

    /** What the chip offers, less what its shares have. The cores can be negative after {@code oversell} was lowered. */
    public ShareSize leftToShare(Chip chip) {
        List<ShareSize> sizes = on(chip.index(), ChipAllocation.Share.class).stream()
                .map(ChipAllocation.Share::size)
                .toList();
        return new ShareSize(
                coresOnOffer(chip.index())
                        - sizes.stream().mapToInt(ShareSize::cores).sum(),
                sizes.stream().map(ShareSize::memory).reduce(chip.memory(), Bytes::minus),
                Capacity.PROCESSES_PER_CHIP
                        - sizes.stream().mapToInt(ShareSize::processes).sum());
    }

    /** The vGroup that a new vNPU must join, so that no core is left unusable. */
    public Optional<Integer> groupFor(int chip, String template) {
        return chip(chip)
                .map(found -> found.splitting(catalog))
                .filter(splitting -> splitting.model().has(Model.Trait.V_GROUPS))
                .filter(splitting -> VGroups.cores(template, splitting) == 1)
                .flatMap(splitting -> VGroups.halfEmptyGroup(on(chip, ChipAllocation.Partition.class), splitting));
    }

    private Optional<String> otherUse(ChipAllocation wanted) {
        return on(wanted.chip()).stream()
                .filter(other -> other instanceof ChipAllocation.Whole || ChipUse.of(other) != ChipUse.of(wanted))
                .findFirst()
                .map(other ->
                        "chip %d is in use (%s) by %s".formatted(other.chip(), ChipUse.of(other), other.holder()));
    }

    private Optional<String> otherUseOfCard(Chip chip, ChipAllocation wanted) {
        return chip.tiedBy(Model.Trait.CARD_SPLITS_AS_ONE, chips, catalog).stream()
                .flatMap(sibling -> on(sibling.index()).stream())
                .filter(other ->
                        (other instanceof ChipAllocation.Partition) != (wanted instanceof ChipAllocation.Partition))
                .findFirst()
                .map(other -> "chip %d on the same card is %s, and a card splits as one"
                        .formatted(other.chip(), ChipUse.of(other)));
    }

    private Optional<String> noRoomFor(ChipAllocation.Partition wanted, Chip chip) {
        Splitting splitting = chip.splitting(catalog);
        List<ChipAllocation.Partition> vnpus = with(wanted).on(chip.index(), ChipAllocation.Partition.class);
        List<Template> mix = new ArrayList<>();
        for (ChipAllocation.Partition vnpu : vnpus) {
            Optional<Template> template = splitting.template(vnpu.template());
            if (template.isEmpty()) {
                return Optional.of("the catalogue has no template %s for %s".formatted(vnpu.template(), chip.model()));
            }
            mix.add(template.get());
        }
        Optional<Unit> shortage = splitting.shortage(mix);
        if (shortage.isPresent()) {
            return Optional.of("chip %d has run out of %s".formatted(chip.index(), shortage.get()));
        }
        if (splitting.model().has(Model.Trait.V_GROUPS) && VGroups.coresTaken(vnpus, splitting) > chip.aiCores()) {
            return Optional.of("the free cores of chip %d are in half-empty vGroups".formatted(chip.index()));
        }
        return Optional.empty();
    }

    private Optional<String> noRoomFor(ChipAllocation.Share wanted, Chip chip) {
        if (on(chip.index(), ChipAllocation.Share.class).size() >= Capacity.TENANTS_PER_CHIP) {
            return Optional.of("chip " + chip.index() + " has its " + Capacity.TENANTS_PER_CHIP + " tenants");
        }
        if (wanted.size().cores() > Capacity.CORES_PER_CHIP) {
            return Optional.of("a share can have " + Capacity.CORES_PER_CHIP + " cores at most");
        }
        ShareSize left = leftToShare(chip);
        if (left.cores() < 0) {
            return Optional.of("the shares of chip %d have more than the %d cores that it offers now"
                    .formatted(chip.index(), coresOnOffer(chip.index())));
        }
        if (wanted.size().cores() > left.cores() || wanted.size().memory().compareTo(left.memory()) > 0) {
            return Optional.of(
                    "chip " + chip.index() + " has only " + left.cores() + " cores and " + left.memory() + " left");
        }
        if (wanted.size().processes() > left.processes()) {
            return Optional.of("chip " + chip.index() + " has only " + left.processes() + " processes left");
        }
        return Optional.empty();
    }

    private <T extends ChipAllocation> List<T> on(int chip, Class<T> kind) {
        return on(chip).stream().filter(kind::isInstance).map(kind::cast).toList();
    }
}
