package io.ascenddra.plugin.metrics;

import static java.util.stream.Collectors.toMap;

import io.ascenddra.api.node.Chip;
import io.ascenddra.api.usage.ChipLoad;
import io.ascenddra.api.usage.DeviceUsage;
import io.ascenddra.api.usage.NodeUse;
import io.ascenddra.api.usage.Use;
import io.ascenddra.plugin.ledger.Entry;
import io.ascenddra.plugin.ledger.Grant;
import io.ascenddra.plugin.ledger.Ledger;
import io.ascenddra.plugin.ledger.Reservation;
import io.ascenddra.plugin.ledger.UsageRecord;
import java.util.List;
import java.util.Optional;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;

/** Joins the current ledger with the latest samples, so that a device's usage appears and disappears with its claim. */
final class UsageCollector {
    private final Ledger ledger;
    private final Supplier<List<Chip>> chips;
    private final IntUnaryOperator coresOnOffer;
    private final ChipSampler chipSampler;
    private final ShareSampler shareSampler;

    UsageCollector(
            Ledger ledger,
            Supplier<List<Chip>> chips,
            IntUnaryOperator coresOnOffer,
            ChipSampler chipSampler,
            ShareSampler shareSampler) {
        this.ledger = ledger;
        this.chips = chips;
        this.coresOnOffer = coresOnOffer;
        this.chipSampler = chipSampler;
        this.shareSampler = shareSampler;
    }

    void sampleChips() {
        chipSampler.sample(chips.get(), reservations());
    }

    void sampleShares() {
        shareSampler.sample(reservations());
    }

    NodeUse collect() {
        List<ChipLoad> loads = chips.get().stream().map(chipSampler::loadOf).toList();
        return new NodeUse(
                loads,
                reservations().stream()
                        .map(reservation -> usageOf(reservation, loads))
                        .toList(),
                loads.stream().map(load -> load.chip().index()).collect(toMap(chip -> chip, coresOnOffer::applyAsInt)));
    }

    private List<Reservation> reservations() {
        return ledger.entries().stream()
                .filter(entry -> !entry.hasEnded())
                .flatMap(entry -> Reservation.of(entry).stream())
                .toList();
    }

    private DeviceUsage usageOf(Reservation reservation, List<ChipLoad> loads) {
        Entry.Item item = reservation.item();
        Optional<ShareSampler.Sample> share = shareSampler.of(reservation);
        Use use = item.grant() instanceof Grant.Card card
                ? loads.stream()
                        .filter(load -> load.chip().index() == card.chip())
                        .map(ChipLoad::use)
                        .findFirst()
                        .orElse(Use.UNKNOWN)
                : share.map(ShareSampler.Sample::use).orElseGet(() -> chipSampler.useOf(reservation));
        UsageRecord usage = reservation.entry().usage();
        return new DeviceUsage(
                reservation.namespace(),
                reservation.claim(),
                item.request(),
                item.device(),
                item.grant().chip(),
                usage.pod(),
                usage.podUid(),
                reservation.resources(),
                use,
                share.map(ShareSampler.Sample::tally).orElse(null));
    }
}
