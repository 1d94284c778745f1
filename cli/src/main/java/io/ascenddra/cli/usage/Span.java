package io.ascenddra.cli.usage;

import static java.util.Objects.requireNonNull;

import io.ascenddra.api.RefusedException;
import io.ascenddra.api.settings.Price;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A time interval, in whole seconds. */
record Span(Instant from, Instant to) {
    private static final Pattern AGO = Pattern.compile("(\\d{1,6})([smhdw])");
    private static final Map<String, Integer> SECONDS = Map.of("s", 1, "m", 60, "h", 3600, "d", 86_400, "w", 604_800);
    private static final Duration MAX_LENGTH = Duration.ofDays(3660);

    static Span parse(String since, String until, Instant now) {
        Instant from = moment("--since", since, now, 0);
        Instant to = Collections.min(List.of(now, moment("--until", until, now, 1)));
        if (!from.isBefore(to)) {
            throw new RefusedException(
                    "--since is %s, which is not before %s; give an earlier time".formatted(from, to));
        }
        if (Duration.between(from, to).compareTo(MAX_LENGTH) > 0) {
            throw new RefusedException("--since is %s; ask for ten years at most".formatted(since));
        }
        return new Span(from, to);
    }

    private static Instant moment(String flag, String text, Instant now, int daysAfterDate) {
        Matcher ago = AGO.matcher(text);
        if (ago.matches()) {
            return now.minusSeconds(Long.parseLong(ago.group(1)) * requireNonNull(SECONDS.get(ago.group(2))));
        }
        try {
            return text.contains("T")
                    ? OffsetDateTime.parse(text).toInstant().truncatedTo(ChronoUnit.SECONDS)
                    : LocalDate.parse(text)
                            .plusDays(daysAfterDate)
                            .atStartOfDay(ZoneOffset.UTC)
                            .toInstant();
        } catch (DateTimeException e) {
            throw new RefusedException(
                    "%s is '%s'; write it like 30d, 12h, 2026-03-01 or 2026-03-01T08:00:00Z".formatted(flag, text));
        }
    }

    /** Splits the span at each instant at which a price starts or ends. */
    List<Span> cutAt(List<Price> prices) {
        List<Instant> cuts = Stream.concat(
                        Stream.of(from, to), prices.stream().flatMap(price -> Stream.of(price.start(), price.end())))
                .filter(cut -> !cut.isBefore(from) && !cut.isAfter(to))
                .distinct()
                .sorted()
                .toList();
        return IntStream.range(1, cuts.size())
                .mapToObj(i -> new Span(cuts.get(i - 1), cuts.get(i)))
                .toList();
    }
}
