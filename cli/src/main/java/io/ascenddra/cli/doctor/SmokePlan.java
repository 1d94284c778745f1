package io.ascenddra.cli.doctor;

import static java.util.Comparator.comparing;

import io.ascenddra.api.Bytes;
import io.ascenddra.api.device.DeviceName;
import io.ascenddra.api.device.DeviceType;
import io.ascenddra.api.node.Chip;
import io.ascenddra.api.node.NodeReport;
import io.ascenddra.cli.doctor.SmokeCase.Role;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The pods of a smoke test.
 *
 * @param inTurn each starts when the one before has ended: a card, shares, and a card again, all on one chip if it can
 *     be both. Each is then the next tenant of the one before
 * @param meanwhile vNPUs that run on other chips
 * @param afterwards vNPUs that have no other chip, and must not come between two tenants
 */
record SmokePlan(List<SmokeCase> inTurn, List<SmokeCase> meanwhile, List<SmokeCase> afterwards) {
    static SmokePlan of(List<PublishedDevice> published, NodeReport report) {
        Bytes memory = report.chips().stream()
                .map(Chip::memory)
                .max(Comparator.naturalOrder())
                .orElseThrow();
        List<PublishedDevice> devices = published.stream()
                .sorted(comparing((PublishedDevice device) -> tenants(report, device))
                        .thenComparing(device -> onChipOf(device, ofType(published, DeviceType.SHARE))
                                .isEmpty()))
                .toList();
        Optional<PublishedDevice> card =
                ofType(devices, DeviceType.CARD).stream().findFirst();
        List<PublishedDevice> shares = ofType(devices, DeviceType.SHARE);
        Optional<PublishedDevice> share = Stream.concat(
                        card.stream().flatMap(found -> onChipOf(found, shares).stream()), shares.stream())
                .findFirst();

        List<SmokeCase> inTurn = new ArrayList<>();
        card.ifPresent(found -> inTurn.add(pinned(Role.CARD, found, memory)));
        share.ifPresent(found -> {
            boolean hasRoomForTwo = found.name() instanceof DeviceName.Share
                    || onChipOf(found, shares).size() > 1;
            inTurn.add(pinned(hasRoomForTwo ? Role.TENANT : Role.LIMITS, found, memory));
        });
        card.ifPresent(found -> inTurn.add(pinned(Role.READER, found, memory)));

        SmokePlan plan = new SmokePlan(inTurn, new ArrayList<>(), new ArrayList<>());
        int taken = card.or(() -> share).map(found -> found.name().chip()).orElse(-1);
        List<PublishedDevice> vnpus = ofType(devices, DeviceType.PARTITION);
        Set<String> templates = new HashSet<>();
        for (PublishedDevice vnpu : vnpus) {
            if (vnpu.name().chip() != taken && tenants(report, vnpu) == 0 && templates.add(template(vnpu))) {
                plan.meanwhile.add(SmokeCase.of(Role.LIMITS, vnpu, memory, "!= " + taken));
            }
        }
        for (PublishedDevice vnpu : vnpus) {
            if (templates.add(template(vnpu))) {
                plan.afterwards.add(SmokeCase.of(Role.LIMITS, vnpu, memory, ""));
            }
        }
        return plan;
    }

    List<SmokeCase> all() {
        return Stream.of(inTurn, meanwhile, afterwards).flatMap(List::stream).toList();
    }

    private static SmokeCase pinned(Role role, PublishedDevice device, Bytes memory) {
        return SmokeCase.of(role, device, memory, "== " + device.name().chip());
    }

    private static long tenants(NodeReport report, PublishedDevice device) {
        return report.prepared().stream()
                .flatMap(prepared -> DeviceName.parse(prepared.device()).stream())
                .filter(name -> name.chip() == device.name().chip())
                .count();
    }

    private static List<PublishedDevice> ofType(List<PublishedDevice> devices, DeviceType type) {
        return devices.stream().filter(device -> device.name().type() == type).toList();
    }

    private static List<PublishedDevice> onChipOf(PublishedDevice one, List<PublishedDevice> devices) {
        return devices.stream()
                .filter(device -> device.name().chip() == one.name().chip())
                .toList();
    }

    private static String template(PublishedDevice vnpu) {
        return ((DeviceName.Partition) vnpu.name()).template();
    }
}
