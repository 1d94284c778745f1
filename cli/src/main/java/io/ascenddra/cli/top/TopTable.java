package io.ascenddra.cli.top;

import static io.ascenddra.cli.output.Table.gib;
import static java.util.stream.Collectors.joining;

import io.ascenddra.allocation.top.Level;
import io.ascenddra.allocation.top.NodeRow;
import io.ascenddra.api.usage.DeviceUsage;
import io.ascenddra.cli.output.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Nodes, their chips and the claims on each chip, as one indented table. */
final class TopTable {
    private final Table table = new Table("NAME", "KIND", "CORES", "USED/BOUGHT", "MEMORY", "USED/BOUGHT", "NOTES");

    private TopTable() {}

    static Table of(List<NodeRow> nodes) {
        TopTable top = new TopTable();
        nodes.forEach(top::addNode);
        return top.table;
    }

    private void addNode(NodeRow node) {
        add(node.name(), node.model(), node.cores(), node.memory(), Stream.ofNullable(node.problem()));
        for (NodeRow.ChipRow chip : node.chips()) {
            Stream<String> notes = Stream.of(
                            Optional.ofNullable(chip.celsius()).map(celsius -> celsius + "C"),
                            Optional.ofNullable(chip.watts()).map(watts -> Math.round(watts) + "W"),
                            overselling(chip),
                            Optional.ofNullable(chip.spare()).map(TopTable::lending),
                            Optional.ofNullable(chip.fault()),
                            Optional.ofNullable(chip.withheld()),
                            Optional.ofNullable(chip.cannotShare()),
                            Optional.ofNullable(chip.brokenLink()).map(why -> "only for pods with one chip: " + why),
                            Optional.of(chip.reservedFor())
                                    .filter(pods -> !pods.isEmpty())
                                    .map(pods -> "reserved for " + String.join(" and ", pods)))
                    .flatMap(Optional::stream)
                    .distinct();
            add("  chip " + chip.index(), stateOf(chip), chip.cores(), chip.memory(), notes);
            chip.tenants().forEach(this::addDevice);
        }
    }

    private static String stateOf(NodeRow.ChipRow chip) {
        if (chip.withheld() != null) {
            return "withheld";
        }
        if (!chip.reservedFor().isEmpty()) {
            return "reserved";
        }
        // A tenant's view has neither the spare figures nor what others bought, so it cannot tell.
        boolean hasOnlyBorrowers = chip.spare() != null && chip.memory().bought() == 0;
        return chip.tenants().isEmpty() || hasOnlyBorrowers ? "free" : "";
    }

    /** Shares keep their cores when the ratio is lowered, so they can have more than is on offer. */
    private static Optional<String> overselling(NodeRow.ChipRow chip) {
        Integer offered = chip.coresOnOffer();
        long bought = chip.cores().bought();
        if (Math.max(bought, offered == null ? 0 : offered) <= chip.cores().capacity()) {
            return Optional.empty();
        }
        return Optional.of("oversold: %s cores bought; under full contention guarantees shrink in proportion"
                .formatted(offered == null ? Long.toString(bought) : bought + " of " + offered));
    }

    private static String lending(NodeRow.Spare spare) {
        // A loan stays when the offer shrinks below it.
        String form =
                spare.lent() > spare.offered() ? "%sGi lent, though only %sGi is spare now" : "%s of %sGi spare lent";
        return form.formatted(gib((double) spare.lent()), gib((double) spare.offered()));
    }

    private void addDevice(NodeRow.DeviceRow device) {
        List<String> notes = new ArrayList<>();
        if (device.borrowed() != null) {
            notes.add("borrows " + gib(device.borrowed().doubleValue()) + "Gi");
        }
        DeviceUsage.Tally tally = device.tally();
        if (tally != null && tally.throttledSeconds() >= 1) {
            notes.add("throttled " + Math.round(tally.throttledSeconds()) + "s");
        }
        if (tally != null && tally.refusals() > 0) {
            notes.add(tally.refusals() + " refused");
        }
        String name = device.namespace() + "/" + (device.pod().isEmpty() ? device.claim() : device.pod());
        add("    " + name, device.kind(), device.cores(), device.memory(), notes.stream());
    }

    private void add(String name, String kind, Level cores, Level memory, Stream<String> notes) {
        table.add(
                name,
                kind,
                cores.bar(),
                (cores.used() == null ? "?" : Math.round(cores.used())) + "/" + cores.bought(),
                memory.bar(),
                (memory.used() == null ? "?" : gib(memory.used())) + "/" + gib((double) memory.bought()) + "Gi",
                notes.collect(joining(", ")));
    }
}
