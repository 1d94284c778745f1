package io.ascenddra.plugin.ledger;

import io.ascenddra.allocation.capacity.ChipAllocation;
import io.ascenddra.hdk.Hdk;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Combines ledger entries with the vNPUs that exist on each chip, to list everything allocated on those chips. */
public record NodeHoldings(List<Entry> entries, Map<Integer, List<Hdk.VirtualNpu>> vnpus) {
    public List<ChipAllocation> allocations() {
        List<ChipAllocation> held = new ArrayList<>();
        for (Entry entry : entries) {
            entry.grants().stream()
                    .filter(grant -> !(grant instanceof Grant.Partition partition && exists(partition)))
                    .forEach(grant -> grant.allocation(entry.holder()).ifPresent(held::add));
        }
        vnpus.forEach((chip, found) -> found.forEach(vnpu -> {
            String holder =
                    owner(vnpu).map(Entry::holder).orElse("vNPU " + vnpu.id() + ", which this driver did not create");
            held.add(new ChipAllocation.Partition(
                    chip, holder, vnpu.template(), vnpu.group().orElse(null)));
        }));
        return held;
    }

    public Optional<Entry> owner(Hdk.VirtualNpu vnpu) {
        return entries.stream()
                .filter(entry -> entry.grants(Grant.Partition.class).stream().anyMatch(grant -> grant.is(vnpu)))
                .findFirst();
    }

    public boolean exists(Grant.Partition partition) {
        return vnpus.getOrDefault(partition.chip(), List.of()).stream().anyMatch(partition::is);
    }
}
