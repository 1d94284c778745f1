package io.ascenddra.cli.usage;

import static java.util.Objects.requireNonNull;

import io.ascenddra.api.RefusedException;
import io.ascenddra.api.billing.DailyUsage;
import io.ascenddra.api.settings.Billing;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The time that a bill covers. Consecutive periods add up, because each piece of usage is before a bound or is not. */
public record Period(Bound from, Bound to) {
    private static final Pattern AGO = Pattern.compile("(\\d{1,6})([smhdw])");
    private static final Map<String, Integer> SECONDS = Map.of("s", 1, "m", 60, "h", 3600, "d", 86_400, "w", 604_800);
    private static final Duration MAX_LENGTH = Duration.ofDays(3660);

    /**
     * One end of the period.
     *
     * @param day the day in which the time falls
     * @param startsDay if so, records are compared by their day, so that a new time zone moves no usage to another bill
     * @param relative whether it was given as a time ago, and may therefore be rounded
     */
    public record Bound(Instant time, LocalDate day, boolean startsDay, boolean relative) {
        static Bound at(Instant time, boolean relative, Billing billing) {
            LocalDate day = billing.dayOf(time);
            return new Bound(time, day, time.equals(billing.startOf(day)), relative);
        }

        /** The time that divides the usage in a record of this day. */
        long cut(LocalDate recordDay) {
            if (startsDay) {
                return recordDay.isBefore(day) ? Long.MAX_VALUE : Long.MIN_VALUE;
            }
            return time.toEpochMilli();
        }
    }

    public static Period parse(String since, String until, Instant now, Billing billing) {
        Instant from = moment("--since", since, now, 0, billing);
        Instant to = Collections.min(List.of(now, moment("--until", until, now, 1, billing)));
        if (!from.isBefore(to)) {
            throw new RefusedException(
                    "--since is %s, which is not before %s; give an earlier time".formatted(from, to));
        }
        if (Duration.between(from, to).compareTo(MAX_LENGTH) > 0 || from.isBefore(Instant.EPOCH)) {
            throw new RefusedException("--since is %s; ask for ten years at most, after 1969".formatted(since));
        }
        return new Period(
                Bound.at(from, AGO.matcher(since).matches(), billing),
                Bound.at(to, AGO.matcher(until).matches(), billing));
    }

    private static Instant moment(String flag, String text, Instant now, int daysAfterDate, Billing billing) {
        Matcher ago = AGO.matcher(text);
        if (ago.matches()) {
            return now.minusSeconds(Long.parseLong(ago.group(1)) * requireNonNull(SECONDS.get(ago.group(2))));
        }
        try {
            return text.contains("T")
                    ? OffsetDateTime.parse(text).toInstant().truncatedTo(ChronoUnit.SECONDS)
                    : billing.startOf(LocalDate.parse(text).plusDays(daysAfterDate));
        } catch (DateTimeException e) {
            throw new RefusedException(
                    "%s is '%s'; write it like 30d, 12h, 2026-03-01 or 2026-03-01T08:00:00Z".formatted(flag, text));
        }
    }

    /** Moves a bound that would divide a total to the start of its day. */
    Period fittedTo(DailyUsage usage, Billing billing) {
        return new Period(fit("--since", from, usage, billing), fit("--until", to, usage, billing));
    }

    private static Bound fit(String flag, Bound bound, DailyUsage usage, Billing billing) {
        long cut = bound.cut(usage.day());
        if (usage.totals().stream().noneMatch(total -> total.from() < cut && cut < total.to())) {
            return bound;
        }
        if (!bound.relative) {
            throw new RefusedException(
                    "%s is %s, but only the day's totals are kept for %s; give a day, or the start of one in %s"
                            .formatted(flag, bound.time, usage.day(), billing.timeZone()));
        }
        return Bound.at(billing.startOf(bound.day), true, billing);
    }
}
