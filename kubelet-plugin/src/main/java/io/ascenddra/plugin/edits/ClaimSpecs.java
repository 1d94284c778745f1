package io.ascenddra.plugin.edits;

import static java.util.Objects.requireNonNull;

import io.ascenddra.api.Driver;
import io.ascenddra.cdi.Edits;
import io.ascenddra.cdi.Mount;
import io.ascenddra.cdi.Spec;
import io.ascenddra.plugin.ledger.Entry;
import io.ascenddra.plugin.ledger.Grant;
import io.ascenddra.plugin.shares.ShareFiles;
import java.util.List;
import java.util.stream.IntStream;

/** The CDI spec of a claim: one CDI device for each item, so that a container can take a single request. */
public record ClaimSpecs(DriverEdits driver, ShareFiles shareFiles) {
    private static final String KIND = Driver.NAME + "/claim";

    public static String fileName(Entry entry) {
        return Driver.NAME + "-" + entry.uid();
    }

    public static String deviceId(Entry entry, int item) {
        return Spec.id(KIND, deviceName(entry, item));
    }

    public Spec of(Entry entry) {
        List<Spec.Device> devices = IntStream.range(0, entry.items().size())
                .mapToObj(item -> new Spec.Device(deviceName(entry, item), edits(entry, item)))
                .toList();
        return new Spec(KIND, devices, driver.common());
    }

    /** Runtimes cache devices by name, so no name is ever used again. */
    private static String deviceName(Entry entry, int item) {
        return entry.uid() + "-" + item;
    }

    private Edits edits(Entry entry, int item) {
        Grant grant = entry.items().get(item).grant();
        if (grant instanceof Grant.Partition partition) {
            return new Edits(List.of(), List.of(driver.vnpu(requireNonNull(partition.vnpuId()))), List.of());
        }
        List<Mount> mounts = grant instanceof Grant.Share ? shareFiles.mounts(entry, item) : driver.network();
        return new Edits(List.of(), List.of(driver.chip(grant.chip())), mounts);
    }
}
