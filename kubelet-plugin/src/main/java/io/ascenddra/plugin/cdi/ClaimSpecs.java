package io.ascenddra.plugin.cdi;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.ascenddra.api.Driver;
import io.ascenddra.api.catalog.Model;
import io.ascenddra.cdi.Edits;
import io.ascenddra.cdi.Mount;
import io.ascenddra.cdi.Spec;
import io.ascenddra.plugin.hardware.Hardware;
import io.ascenddra.plugin.ledger.Entry;
import io.ascenddra.plugin.ledger.Grant;
import io.ascenddra.plugin.ledger.RequestEdits;
import io.ascenddra.plugin.shares.ShareFiles;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Builds a claim's CDI spec. Each allocated device is its own CDI device, so that a container can use a single request.
 *
 * <p>Each prepare response uses new CDI device names. The kubelet accumulates the responses for a claim, for example
 * when two of its pods start at once. With {@code ResourceHealthStatus} enabled, 1.34 then lists a repeated name twice
 * in the pod's status, the API server rejects the status, and the pod never becomes Running.
 */
public record ClaimSpecs(DriverEdits driver, ShareFiles shareFiles, MetadataFiles metadataFiles, Hardware hardware) {
    private static final String KIND = Driver.NAME + "/claim";
    /** Limits the spec's size when the kubelet keeps repeating a prepare because another claim of the pod fails. */
    public static final int MAX_NAMES = 32;

    public static String fileName(String uid) {
        return Driver.NAME + "-" + uid;
    }

    /** The UIDs of the claims that have a spec in the directory. */
    public static List<String> claimsIn(SpecDirectory directory) throws IOException {
        String prefix = fileName("");
        return directory.names().stream()
                .filter(name -> name.startsWith(prefix))
                .map(name -> name.substring(prefix.length()))
                .toList();
    }

    /** The CDI device ID for the latest prepare response. */
    public static String deviceId(Entry entry, int item) {
        return Spec.id(KIND, deviceName(entry.uid(), item, (entry.prepareCount() - 1) % MAX_NAMES));
    }

    public Spec of(Entry entry) {
        List<Spec.Device> devices = new ArrayList<>();
        for (int item = 0; item < entry.items().size(); item++) {
            Edits edits = edits(entry, item);
            for (int response = 0; response < Math.min(entry.prepareCount(), MAX_NAMES); response++) {
                devices.add(new Spec.Device(deviceName(entry.uid(), item, response), edits));
            }
        }
        return new Spec(KIND, devices, driver.common());
    }

    /** Includes the claim's UID, because runtimes cache CDI devices by name. */
    static String deviceName(String uid, int item, int response) {
        return uid + "-" + item + "." + response;
    }

    private Edits edits(Entry entry, int item) {
        Grant grant = entry.items().get(item).grant();
        String request = entry.items().get(item).request();
        RequestEdits wanted = entry.edits().getOrDefault(request, RequestEdits.NONE);
        List<Mount> mounts = new ArrayList<>();
        Optional.ofNullable(wanted.metadata())
                .ifPresent(metadata -> mounts.add(metadataFiles.mount(entry, request, metadata)));
        List<String> env = new ArrayList<>(confinement(wanted.visibleChips()));
        wanted.chipVariablesOn(hardware.chips(), hardware.catalog())
                .forEach((name, value) -> env.add(name + "=" + value));
        if (grant instanceof Grant.Partition partition) {
            return new Edits(env, List.of(driver.vnpu(requireNonNull(partition.vnpuId()))), mounts);
        }
        if (grant instanceof Grant.Share) {
            env.addAll(freeHcclPorts(grant.chip(), wanted));
        }
        mounts.addAll(driver.modelFiles());
        mounts.addAll(
                grant instanceof Grant.Share
                        ? shareFiles.mounts(entry, item, nodeNumber(grant.chip()))
                        : driver.network(wanted.ownNetworkConfig()));
        return new Edits(env, List.of(driver.chip(hardware.chip(grant.chip()))), mounts);
    }

    private int nodeNumber(int chip) {
        return hardware.chip(chip).nodeNumber();
    }

    /** Refuses a card or a share whose chip has no device node. */
    public void requireNode(Grant grant) {
        if (!(grant instanceof Grant.Partition)) {
            driver.chip(hardware.chip(grant.chip()));
        }
    }

    /** By default HCCL listens on fixed ports of the chip and the host, which a second tenant could not take. */
    private List<String> freeHcclPorts(int chip, RequestEdits wanted) {
        boolean fixed = hardware.chips().stream()
                .anyMatch(found -> found.index() == chip
                        && hardware.catalog().model(found.model()).has(Model.Trait.FIXED_HCCL_PORTS));
        return RequestEdits.HCCL_PORT_RANGES.stream()
                .filter(name -> !fixed && !wanted.ownVariables().contains(name))
                .map(name -> name + "=auto")
                .toList();
    }

    /** A privileged container numbers the chips as the host does. CANN needs the ids in ascending order. */
    private List<String> confinement(List<Integer> chips) {
        return chips.isEmpty()
                ? List.of()
                : List.of(chips.stream()
                        .map(hardware.hdk()::logicId)
                        .sorted()
                        .map(String::valueOf)
                        .collect(joining(",", RequestEdits.VISIBLE_DEVICES + "=", "")));
    }
}
