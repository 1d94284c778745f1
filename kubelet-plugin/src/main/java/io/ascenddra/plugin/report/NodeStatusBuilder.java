package io.ascenddra.plugin.report;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.ascenddra.allocation.capacity.ChipUse;
import io.ascenddra.allocation.capacity.NodeAllocations;
import io.ascenddra.api.node.Chip;
import io.ascenddra.api.node.NodeReport;
import io.ascenddra.api.node.PreparedDevice;
import io.ascenddra.api.node.Vnpu;
import io.ascenddra.hdk.Hdk;
import io.ascenddra.plugin.hardware.Hardware;
import io.ascenddra.plugin.health.Monitor;
import io.ascenddra.plugin.ledger.Entry;
import io.ascenddra.plugin.ledger.Grant;
import io.ascenddra.plugin.ledger.Ledger;
import io.ascenddra.plugin.ledger.NodeHoldings;
import io.ascenddra.plugin.prepare.Preparer;
import io.ascenddra.plugin.shares.Shims;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Builds the NpuNode's status from the ledger and the latest poll of the chips.
 *
 * @param withheld whether an operator has taken a chip out of service
 */
public record NodeStatusBuilder(
        Hardware hardware, Monitor monitor, Ledger ledger, Preparer preparer, IntPredicate withheld, String pod) {
    private static final int MAX_MESSAGES = 5;

    public NodeReport build() {
        List<Entry> entries = ledger.entries();
        Set<Integer> outdated = preparer.outdatedChips();
        List<Chip> chips = monitor.chips().stream()
                .map(chip ->
                        outdated.contains(chip.index()) ? chip.withCannotShare("the chip " + Shims.OUTDATED) : chip)
                .map(chip -> preparer.whySiblingBlocksShares(chip)
                        .filter(why -> chip.cannotShare() == null)
                        .map(chip::withCannotShare)
                        .orElse(chip))
                .map(preparer.refusals()::applyTo)
                .map(chip -> ledger.whyUnrecovered(chip.index())
                        .filter(why -> chip.fault() == null)
                        .map(chip::withFault)
                        .orElse(chip))
                .toList();
        List<PreparedDevice> prepared =
                entries.stream().flatMap(NodeStatusBuilder::prepared).toList();
        // Drops our vNPUs that are no longer in the ledger: they have been destroyed since the last poll.
        List<Vnpu> vnpus = monitor.vnpus().stream()
                .filter(vnpu -> vnpu.foreign()
                        || prepared.stream().anyMatch(device -> Objects.equals(device.vnpuId(), vnpu.id())))
                .toList();
        return new NodeReport(
                NodeReport.Phase.SERVING,
                message(),
                pod,
                hardware.driverVersion(),
                summary(chips, allocations(entries, vnpus)),
                chips,
                prepared,
                vnpus);
    }

    private @Nullable String message() {
        List<Integer> unresponsive = hardware.unresponsiveChips();
        String all = Stream.concat(
                        unresponsive.isEmpty() ? Stream.empty() : Stream.of("chips " + unresponsive + " do not answer"),
                        Stream.of(
                                        ledger.unrecovered().values(),
                                        preparer.releaseFailures(),
                                        preparer.refusals().messages())
                                .flatMap(Collection::stream))
                .limit(MAX_MESSAGES)
                .collect(joining("; "));
        return all.isEmpty() ? null : all;
    }

    private NodeAllocations allocations(List<Entry> entries, List<Vnpu> vnpus) {
        return hardware.allocations(new NodeHoldings(
                        entries,
                        vnpus.stream()
                                .collect(groupingBy(
                                        Vnpu::chip,
                                        Collectors.mapping(
                                                vnpu -> new Hdk.VirtualNpu(
                                                        vnpu.id(), vnpu.template(), Optional.ofNullable(vnpu.group())),
                                                Collectors.toList()))))
                .allocations());
    }

    private NodeReport.Summary summary(List<Chip> chips, NodeAllocations allocations) {
        List<ChipUse> uses =
                chips.stream().map(chip -> allocations.useOf(chip.index())).toList();
        List<Chip> healthy = chips.stream().filter(chip -> chip.fault() == null).toList();
        List<ChipUse> inService = healthy.stream()
                .filter(chip -> !withheld.test(chip.index()))
                .map(chip -> allocations.useOf(chip.index()))
                .toList();
        return new NodeReport.Summary(
                chips.stream().map(Chip::model).distinct().collect(joining(",")),
                hardware.hdk().chips().size(),
                healthy.size(),
                Collections.frequency(inService, ChipUse.IDLE),
                Collections.frequency(uses, ChipUse.WHOLE),
                Collections.frequency(uses, ChipUse.PARTITIONED),
                Collections.frequency(uses, ChipUse.SHARED));
    }

    private static Stream<PreparedDevice> prepared(Entry entry) {
        return entry.items().stream()
                .filter(item -> !(item.grant() instanceof Grant.AdminAccess))
                .map(entry::describe);
    }
}
