package io.ascenddra.plugin.lending;

import io.ascenddra.api.Bytes;
import io.ascenddra.api.device.Capacity;
import io.ascenddra.api.node.Chip;
import io.ascenddra.api.node.NodeReport;
import io.ascenddra.api.node.SpareOffer;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.plugin.ledger.Entry;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Decides what each chip offers to borrowers. It never waits for the HDK. */
final class Offers {
    private final UseSampler sampler;
    private final Function<Chip, Owners> ownersOf;
    private final Settings settings;
    private final InstantSource clock;
    private final OfferDamper damper = new OfferDamper();
    private volatile List<SpareOffer> last = List.of();

    Offers(UseSampler sampler, Function<Chip, Owners> ownersOf, Settings settings, InstantSource clock) {
        this.sampler = sampler;
        this.ownersOf = ownersOf;
        this.settings = settings;
        this.clock = clock;
    }

    List<SpareOffer> next(NodeReport report) {
        last = damper.publish(
                report.chips().stream().map(chip -> candidate(chip, report)).toList(), clock.instant());
        return last;
    }

    List<SpareOffer> last() {
        return last;
    }

    private OfferDamper.Candidate candidate(Chip chip, NodeReport report) {
        Owners owners = ownersOf.apply(chip);
        List<String> unmeasured = owners.shares().stream()
                .filter(owner -> sampler.peakOf(chip.index(), owner).isEmpty())
                .map(Entry::uid)
                .toList();
        Optional<Headroom> room = sampler.roomBeside(owners);
        Optional<String> obstacle = Optional.ofNullable(owners.whyNoLoans())
                .or(() -> whyUnusable(chip, report))
                .or(() -> room.isEmpty()
                        ? Optional.of("the HDK does not report the memory of the chip's processes")
                        : Optional.empty());
        return new OfferDamper.Candidate(
                obstacle.map(why -> SpareOffer.none(chip.index(), why))
                        .orElseGet(() -> offerOf(chip, room.orElseThrow(), !unmeasured.isEmpty())),
                List.of(obstacle, owners.shares().stream().map(Entry::uid).toList(), unmeasured));
    }

    private Optional<String> whyUnusable(Chip chip, NodeReport report) {
        if (!settings.catalog().model(chip.model()).shares()) {
            return Optional.of("this model cannot be shared");
        }
        List<Integer> card = Owners.splitTogether(chip, report.chips(), settings.catalog());
        return report.vnpus().stream().anyMatch(vnpu -> vnpu.foreign() && card.contains(vnpu.chip()))
                ? Optional.of("the chip has a foreign vNPU")
                : Optional.ofNullable(chip.fault()).or(() -> Optional.ofNullable(chip.cannotShare()));
    }

    private SpareOffer offerOf(Chip chip, Headroom room, boolean hasNewOwner) {
        if (room.tenants() < 1 || room.processes() < Capacity.PROCESSES_PER_TENANT) {
            return SpareOffer.none(chip.index(), "shares have all of the chip's tenants or processes");
        }
        Bytes memory = settings.spare().offerOf(chip, room.memory());
        if (memory.equals(Bytes.ZERO)) {
            return SpareOffer.none(
                    chip.index(),
                    hasNewOwner
                            ? "a share lends nothing until its use is measured for %d s"
                                    .formatted(settings.spare().windowSeconds())
                            : "recent peaks of use and the margin leave less than 1Gi");
        }
        return new SpareOffer(chip.index(), memory, room.tenants(), room.processes(), null);
    }
}
