package io.ascenddra.controller.billing;

import io.ascenddra.api.billing.DailyUsage;
import io.ascenddra.api.billing.DayRecord;
import io.ascenddra.api.billing.Gap;
import io.ascenddra.api.billing.UsageLabels;
import io.ascenddra.api.settings.Billing;
import io.ascenddra.controller.billing.UsageStore.Stored;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Deletes expired records. It first records their days as a gap, so that a bill for them does not just come out low. */
record Retention(UsageStore store, Billing billing) {
    private static final String MARKER = "expired";

    void deleteExpired(LocalDate today) {
        Map<String, LocalDate> expired = new LinkedHashMap<>();
        List<Gap> gaps = new ArrayList<>();
        store.forEach(
                DayRecord.class, List.of(UsageLabels.before(today.minusDays(billing.retentionDays()))), stored -> {
                    DayRecord usage = stored.record();
                    if (!usage.name().equals(MARKER) && usage.day().isBefore(today.minusDays(usage.retentionDays()))) {
                        expired.put(usage.name(), usage.day());
                        gaps.addAll(usage.gaps());
                    }
                });
        if (!expired.isEmpty()) {
            LocalDate first = Collections.min(expired.values());
            store.find(DailyUsage.class, DailyUsage.empty(MARKER, first)).ifPresent(marker -> {
                mark(marker, first, Collections.max(expired.values()), gaps);
                expired.keySet().forEach(store::delete);
            });
        }
    }

    private void mark(Stored<DailyUsage> marker, LocalDate first, LocalDate last, List<Gap> deletedGaps) {
        long from = Stream.concat(marker.record().gaps().stream(), deletedGaps.stream())
                .mapToLong(Gap::from)
                .reduce(billing.startMillis(first), Math::min);
        LocalDate day = Collections.max(List.of(last, marker.record().day()));
        Gap gap = new Gap(Gap.Cause.EXPIRED, "", "", from, billing.startMillis(day.plusDays(1)));
        store.write(marker, new DailyUsage(MARKER, day, 0, List.of(), List.of(gap), List.of(), List.of()));
    }
}
