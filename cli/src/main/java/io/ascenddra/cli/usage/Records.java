package io.ascenddra.cli.usage;

import static java.util.stream.Collectors.toSet;

import io.ascenddra.api.billing.BillingFormat;
import io.ascenddra.api.billing.DailyUsage;
import io.ascenddra.api.billing.DayRecord;
import io.ascenddra.api.billing.NodeUsage;
import io.ascenddra.api.billing.NpuUsage;
import io.ascenddra.api.billing.UsageLabels;
import io.ascenddra.api.settings.Billing;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The billing records that concern a period. They stay compressed until they are visited, since they can be many. */
record Records(List<NpuUsage> objects) {
    static Records read(BillingSource source, Period period) {
        // A record may have been written under another time zone.
        LocalDate first = period.from().day().minusDays(2);
        LocalDate last = period.to().day().plusDays(2);
        List<NpuUsage> objects = new ArrayList<>();
        // One list is one snapshot, so no usage is missed while the controller moves it to a daily record.
        objects.addAll(list(source, UsageLabels.after(first.minusDays(1)), UsageLabels.before(last.plusDays(1))));
        objects.addAll(list(source, UsageLabels.after(last), UsageLabels.HAS_GAPS));
        objects.addAll(list(source, UsageLabels.after(last), UsageLabels.OPEN, UsageLabels.NO_GAPS));
        objects.addAll(list(source, UsageLabels.before(first), UsageLabels.OPEN));
        return new Records(objects);
    }

    private static List<NpuUsage> list(BillingSource source, String... selectors) {
        return source.records(String.join(",", selectors));
    }

    /** Daily records that are not stored, as if they were. They replace those of their names. */
    Records with(List<DailyUsage> more) {
        Set<String> names = more.stream().map(DailyUsage::name).collect(toSet());
        return new Records(Stream.concat(
                        objects.stream()
                                .filter(object ->
                                        !names.contains(object.getMetadata().getName())),
                        more.stream().map(usage -> BillingFormat.write(usage, null)))
                .toList());
    }

    Optional<NpuUsage> named(String name) {
        return objects.stream()
                .filter(object -> object.getMetadata().getName().equals(name))
                .findFirst();
    }

    /** The period, with bounds that divide no daily total. */
    Period fit(Period period, Billing billing) {
        List<String> daysNearBounds = Stream.of(period.from().day(), period.to().day())
                .flatMap(day -> day.minusDays(1).datesUntil(day.plusDays(2)))
                .map(LocalDate::toString)
                .toList();
        Period fitted = period;
        for (NpuUsage object : objects) {
            if (object.getSpec().node() == null
                    && daysNearBounds.stream().anyMatch(object.getMetadata().getName()::startsWith)) {
                fitted = fitted.fittedTo(BillingFormat.read(object, DailyUsage.class), billing);
            }
        }
        return fitted;
    }

    /** Leaves out a node's record if a daily one includes it already. */
    void forEach(Consumer<DayRecord> action) {
        Set<String> merged = new HashSet<>();
        for (NpuUsage object : objects) {
            if (object.getSpec().node() == null) {
                DailyUsage usage = BillingFormat.read(object, DailyUsage.class);
                merged.addAll(usage.merged());
                action.accept(usage);
            }
        }
        for (NpuUsage object : objects) {
            if (object.getSpec().node() != null
                    && !merged.contains(object.getMetadata().getName())) {
                action.accept(BillingFormat.read(object, NodeUsage.class));
            }
        }
    }
}
