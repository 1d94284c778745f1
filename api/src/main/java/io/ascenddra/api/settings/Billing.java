package io.ascenddra.api.settings;

import io.ascenddra.api.RefusedException;
import io.ascenddra.api.input.Checks;
import io.ascenddra.api.input.Spelling;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** How usage is recorded. */
public record Billing(String timeZone, int retentionDays, List<String> podLabels, List<String> namespaceLabels) {
    private static final int MAX_LABELS = 8;
    private static final Pattern LABEL_KEY =
            Pattern.compile("([a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?/)?[A-Za-z0-9]([\\w.-]{0,61}[A-Za-z0-9])?");

    public Billing {
        timeZone = zone(timeZone).getId();
        Checks.between("retentionDays", retentionDays, 7, 3660);
        checkLabels("podLabels", podLabels);
        checkLabels("namespaceLabels", namespaceLabels);
    }

    private static ZoneId zone(String name) {
        try {
            return ZoneId.of(name);
        } catch (DateTimeException e) {
            throw new RefusedException("timeZone is '%s', which is no time zone; the nearest is %s"
                    .formatted(name, Spelling.nearest(name, ZoneId.getAvailableZoneIds())));
        }
    }

    private static void checkLabels(String setting, List<String> keys) {
        Checks.between("the number of " + setting, keys.size(), 0, MAX_LABELS);
        for (String key : keys) {
            if (!LABEL_KEY.matcher(key).matches()) {
                throw new RefusedException(
                        "%s has '%s'; give a label's key alone, such as example.com/team".formatted(setting, key));
            }
        }
    }

    public LocalDate dayOf(Instant time) {
        return LocalDate.ofInstant(time, ZoneId.of(timeZone));
    }

    /** The days that the time between two Unix milliseconds touches. */
    public Stream<LocalDate> daysOf(long from, long to) {
        return from < to
                ? dayOf(Instant.ofEpochMilli(from))
                        .datesUntil(dayOf(Instant.ofEpochMilli(to - 1)).plusDays(1))
                : Stream.empty();
    }

    public long startMillis(LocalDate day) {
        return startOf(day).toEpochMilli();
    }

    public Instant startOf(LocalDate day) {
        return day.atStartOfDay(ZoneId.of(timeZone)).toInstant();
    }
}
