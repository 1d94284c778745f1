package io.ascenddra.cli.recommend;

import static java.util.Comparator.comparing;

import java.math.BigDecimal;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;

/**
 * The JSON output of {@code recommend}.
 *
 * @param rows those that free the most come first
 * @param chipsFreed by the rows that should ask for less
 * @param chipsNeeded by the rows that should ask for more
 */
record Report(
        Instant from,
        Instant to,
        List<Recommendation> rows,
        BigDecimal chipsFreed,
        BigDecimal chipsNeeded,
        List<String> warnings) {
    private static final Comparator<Recommendation> ORDER = comparing(Recommendation::chipsFreed)
            .reversed()
            .thenComparing(row ->
                    String.join(" ", row.namespace(), row.workload(), row.container(), row.request(), row.model()));

    static Report of(Instant from, Instant to, List<Recommendation> rows, List<String> warnings) {
        return new Report(from, to, rows.stream().sorted(ORDER).toList(), total(rows, 1), total(rows, -1), warnings);
    }

    private static BigDecimal total(List<Recommendation> rows, int sign) {
        return rows.stream()
                .map(Recommendation::chipsFreed)
                .filter(chips -> chips.signum() == sign)
                .reduce(BigDecimal.valueOf(0, 2), BigDecimal::add)
                .abs();
    }
}
