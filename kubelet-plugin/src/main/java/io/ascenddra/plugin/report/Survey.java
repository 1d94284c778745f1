package io.ascenddra.plugin.report;

import static java.util.stream.Collectors.joining;

import io.ascenddra.api.claim.Quota;
import io.ascenddra.api.fit.Bookings;
import io.ascenddra.api.fit.ChipUse;
import io.ascenddra.api.node.Chip;
import io.ascenddra.api.node.NodeReport;
import io.ascenddra.api.node.PreparedDevice;
import io.ascenddra.api.node.Vnpu;
import io.ascenddra.hdk.Hdk;
import io.ascenddra.hdk.HdkException;
import io.ascenddra.plugin.hardware.Hardware;
import io.ascenddra.plugin.ledger.Entry;
import io.ascenddra.plugin.ledger.Grant;
import io.ascenddra.plugin.ledger.Holdings;
import io.ascenddra.plugin.ledger.Ledger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Looks at the chips and the ledger, and says how the node stands. */
public record Survey(Hardware hardware, Ledger ledger, String pod) {
    public NodeReport take() {
        List<Entry> before = ledger.entries();
        List<Chip> chips = new ArrayList<>();
        Map<Integer, List<Hdk.VirtualNpu>> vnpus = new TreeMap<>();
        for (Chip chip : hardware.chips()) {
            try {
                vnpus.put(chip.index(), hardware.vnpus(chip));
                chips.add(chip.withFault(fault(hardware.hdk().health(chip.index()))));
            } catch (HdkException e) {
                chips.add(chip.withFault(e.getMessage()));
            }
        }
        List<Entry> after = ledger.entries();
        List<Integer> silent = hardware.silentChips();
        // A vNPU that came or went during the look is in one of the two, and must not be called foreign.
        Holdings around =
                new Holdings(Stream.concat(before.stream(), after.stream()).toList(), vnpus);
        return new NodeReport(
                NodeReport.Phase.SERVING,
                silent.isEmpty() ? null : "chips " + silent + " do not answer",
                pod,
                hardware.driverVersion(),
                summary(chips, hardware.book(new Holdings(after, vnpus).bookings())),
                chips,
                after.stream().flatMap(Survey::prepared).toList(),
                vnpus(around));
    }

    private static @Nullable String fault(Hdk.Health health) {
        return switch (health) {
            case NORMAL, MINOR -> null;
            case MAJOR -> "the chip has a major alarm";
            case CRITICAL -> "the chip has a critical alarm";
            case ABSENT -> "the chip is gone";
        };
    }

    private NodeReport.Summary summary(List<Chip> chips, Bookings bookings) {
        List<ChipUse> uses =
                chips.stream().map(chip -> bookings.useOf(chip.index())).toList();
        List<ChipUse> healthy = chips.stream()
                .filter(chip -> chip.fault() == null)
                .map(chip -> bookings.useOf(chip.index()))
                .toList();
        return new NodeReport.Summary(
                chips.stream().map(Chip::model).distinct().collect(joining(",")),
                hardware.hdk().chips().size(),
                healthy.size(),
                Collections.frequency(healthy, ChipUse.IDLE),
                Collections.frequency(uses, ChipUse.WHOLE),
                Collections.frequency(uses, ChipUse.PARTITIONED),
                Collections.frequency(uses, ChipUse.SHARED));
    }

    private static Stream<PreparedDevice> prepared(Entry entry) {
        return entry.items().stream()
                .filter(item -> !(item.grant() instanceof Grant.Observer))
                .map(item -> {
                    if (item.grant() instanceof Grant.Share share) {
                        Quota quota = share.quota();
                        return new PreparedDevice(
                                entry.claim(),
                                entry.uid(),
                                item.device(),
                                null,
                                quota.cores(),
                                quota.memory(),
                                share.policy());
                    }
                    Integer vnpuId = item.grant() instanceof Grant.Partition partition ? partition.vnpuId() : null;
                    return new PreparedDevice(entry.claim(), entry.uid(), item.device(), vnpuId, null, null, null);
                });
    }

    private static List<Vnpu> vnpus(Holdings holdings) {
        List<Vnpu> all = new ArrayList<>();
        holdings.vnpus()
                .forEach((chip, found) -> found.forEach(vnpu -> all.add(new Vnpu(
                        chip,
                        vnpu.id(),
                        vnpu.template(),
                        vnpu.group().orElse(null),
                        holdings.owner(vnpu).isEmpty()))));
        return all;
    }
}
