package io.ascenddra.plugin.prepare;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.ascenddra.api.RefusedException;
import io.ascenddra.api.claim.Claims;
import io.ascenddra.api.node.Chip;
import io.ascenddra.hdk.Hdk;
import io.ascenddra.hdk.HdkException;
import io.ascenddra.plugin.hardware.Hardware;
import io.ascenddra.plugin.ledger.Entry;
import io.ascenddra.plugin.ledger.Grant;
import io.ascenddra.plugin.ledger.Ledger;
import io.ascenddra.plugin.ledger.NodeHoldings;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Creates and destroys the vNPUs that ledger entries name, and no others. */
record Vnpus(Hardware hardware, Ledger ledger, HardwareRefusals refusals) {
    /** The allocations on the cards that the entry uses. */
    NodeHoldings holdings(Entry entry) {
        Set<Chip> own = entry.grants().stream()
                .map(grant -> hardware.chip(grant.chip()))
                .collect(toSet());
        return new NodeHoldings(
                ledger.entries(),
                hardware.chips().stream()
                        .filter(chip -> own.stream().anyMatch(ours -> ours.card() == chip.card()))
                        .collect(toMap(
                                Chip::index,
                                // An unresponsive sibling chip must not block this one.
                                chip -> own.contains(chip)
                                        ? hardware.vnpus(chip)
                                        : hardware.tryListVnpus(chip.index()).orElse(List.of()))));
    }

    boolean chipsRespond(Entry entry) {
        return entry.grants().stream()
                .allMatch(grant -> hardware.tryListVnpus(grant.chip()).isPresent());
    }

    /** Assigns an id to each vNPU that has none, or whose id a foreign vNPU took after a reboot. */
    Entry assignIds(Entry entry) {
        Set<Integer> taken = Stream.concat(ledger.entries().stream(), Stream.of(entry))
                .flatMap(other -> other.grants(Grant.Partition.class).stream())
                .flatMap(partition -> Stream.ofNullable(partition.vnpuId()))
                .collect(Collectors.toCollection(HashSet::new));
        return entry.withItems(entry.items().stream()
                .map(item ->
                        item.grant() instanceof Grant.Partition partition ? item.with(withId(partition, taken)) : item)
                .toList());
    }

    private Grant.Partition withId(Grant.Partition partition, Set<Integer> taken) {
        List<Hdk.VirtualNpu> existing = hardware.hdk().vnpus(partition.chip());
        Integer id = partition.vnpuId();
        if (id != null && existing.stream().noneMatch(vnpu -> vnpu.id() == id && !partition.is(vnpu))) {
            return partition;
        }
        existing.forEach(vnpu -> taken.add(vnpu.id()));
        int free = IntStream.range(
                        Hdk.VirtualNpu.firstId(partition.chip()), Hdk.VirtualNpu.firstId(partition.chip() + 1))
                .filter(candidate -> !taken.contains(candidate))
                .findFirst()
                .orElseThrow(() -> new RefusedException(
                        "chip %d has no free vNPU id; ".formatted(partition.chip()) + Claims.RESCHEDULE));
        taken.add(free);
        return new Grant.Partition(partition.chip(), partition.template(), free);
    }

    void ensure(Entry entry) {
        for (Grant.Partition partition : entry.grants(Grant.Partition.class)) {
            NodeHoldings holdings = holdings(entry);
            if (!holdings.exists(partition)) {
                Optional<Integer> group =
                        hardware.allocations(holdings.allocations()).groupFor(partition.chip(), partition.template());
                refusals.watch(
                        partition,
                        () -> hardware.hdk()
                                .createVnpu(
                                        partition.chip(),
                                        requireNonNull(partition.vnpuId()),
                                        partition.template(),
                                        group));
            }
        }
    }

    void destroy(Entry entry) {
        for (Grant.Partition partition : entry.grants(Grant.Partition.class)) {
            try {
                if (exists(partition)) {
                    hardware.hdk().destroyVnpu(partition.chip(), requireNonNull(partition.vnpuId()));
                }
            } catch (HdkException e) {
                // The last destroy on a 910B also turns SR-IOV off, which can fail with the vNPU already gone.
                if (exists(partition)) {
                    throw e;
                }
            }
        }
    }

    private boolean exists(Grant.Partition partition) {
        return hardware.hdk().vnpus(partition.chip()).stream().anyMatch(partition::is);
    }
}
