package io.ascenddra.allocation.device;

import com.google.common.math.LongMath;
import io.ascenddra.allocation.capacity.ChipAllocation;
import io.ascenddra.allocation.capacity.ChipUse;
import io.ascenddra.allocation.capacity.NodeAllocations;
import io.ascenddra.api.Bytes;
import io.ascenddra.api.claim.ShareSize;
import io.ascenddra.api.node.NodeReport;
import io.ascenddra.api.node.SpareOffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What a node's chips lend, and what borrowers have of it.
 *
 * @param offers by chip, for those that have a spare device
 */
public record SpareCapacity(Map<Integer, SpareOffer> offers, List<ChipAllocation.Loan> loans) {
    private static final ShareSize SMALLEST = ShareSize.of(Map.of());

    /** The plugin's offers, less what is allocated and not yet prepared, which the plugin cannot know of. */
    static SpareCapacity of(
            NodeReport report,
            NodeLayout layout,
            NodeAllocations held,
            List<ChipAllocation> unprepared,
            List<ChipAllocation.Loan> loans) {
        Map<Integer, SpareOffer> offers = new HashMap<>();
        for (NodeLayout.Pool pool : layout.sparePools()) {
            pool.chips().forEach(chip -> offers.put(chip.index(), offer(chip.index(), report, held, unprepared)));
        }
        return new SpareCapacity(Map.copyOf(offers), loans);
    }

    private static SpareOffer offer(
            int chip, NodeReport report, NodeAllocations held, List<ChipAllocation> unprepared) {
        SpareOffer reported =
                report.offerOf(chip).orElseGet(() -> SpareOffer.none(chip, "the node's plugin does not lend"));
        if (reported.whyNone() != null) {
            return SpareOffer.none(chip, reported.whyNone());
        }
        // In the plugin's words, so that its next report causes no second write.
        if (held.obstacleTo(new ChipAllocation.Loan(chip, "", SMALLEST)).isPresent()) {
            return SpareOffer.none(chip, held.useOf(chip) == ChipUse.WHOLE ? SpareOffer.IS_CARD : SpareOffer.IS_SPLIT);
        }
        List<ShareSize> starting = unprepared.stream()
                .filter(allocation -> allocation.chip() == chip)
                .flatMap(allocation ->
                        allocation instanceof ChipAllocation.Share share ? Stream.of(share.size()) : Stream.empty())
                .toList();
        SpareOffer left = less(reported, starting);
        return holds(left, SMALLEST)
                ? left
                : SpareOffer.none(
                        chip,
                        starting.isEmpty()
                                ? "less than 1Gi is spare"
                                : "a new share lends nothing until its use is measured");
    }

    /** With what is lent already. */
    public SpareOffer offerOf(int chip) {
        return Optional.ofNullable(offers.get(chip)).orElseGet(() -> SpareOffer.none(chip, "lending is off"));
    }

    /** What further borrowers can have. An offer can shrink below its loans, which leaves nothing. */
    public SpareOffer leftOn(int chip) {
        return less(
                offerOf(chip),
                loans.stream()
                        .filter(loan -> loan.chip() == chip)
                        .map(ChipAllocation.Loan::size)
                        .toList());
    }

    public boolean hasRoomFor(ChipAllocation.Loan wanted) {
        return holds(leftOn(wanted.chip()), wanted.size());
    }

    public SpareCapacity with(ChipAllocation.Loan loan) {
        return new SpareCapacity(
                offers, Stream.concat(loans.stream(), Stream.of(loan)).toList());
    }

    private static boolean holds(SpareOffer offer, ShareSize size) {
        return size.cores() == 0
                && offer.tenants() > 0
                && offer.processes() >= size.processes()
                && offer.memory().compareTo(size.memory()) >= 0;
    }

    private static SpareOffer less(SpareOffer offer, List<ShareSize> taken) {
        long memory = taken.stream().mapToLong(size -> size.memory().count()).reduce(0, LongMath::saturatedAdd);
        return new SpareOffer(
                offer.chip(),
                new Bytes(Math.max(0, LongMath.saturatedSubtract(offer.memory().count(), memory)))
                        .roundedDownTo(Bytes.GIB),
                Math.max(0, offer.tenants() - taken.size()),
                Math.max(
                        0,
                        offer.processes()
                                - taken.stream().mapToInt(ShareSize::processes).sum()),
                offer.whyNone());
    }
}
