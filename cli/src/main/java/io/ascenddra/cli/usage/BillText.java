package io.ascenddra.cli.usage;

import io.ascenddra.cli.output.Csv;
import io.ascenddra.cli.output.Table;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVPrinter;
import org.jspecify.annotations.Nullable;

/** Formats a bill as a table or as CSV. */
final class BillText {
    private BillText() {}

    static Table table(Bill bill, Grouping grouping) {
        int columns = bill.rows().stream().anyMatch(row -> row.broken().any()) ? 5 : 4;
        Stream<String> headings = Stream.of("chip-hours", "gib-hours", "cost", "without a price", "on broken chips");
        Table table = new Table(Stream.concat(grouping.headings().stream(), headings.limit(columns))
                .map(heading -> heading.toUpperCase(Locale.ROOT))
                .toArray(String[]::new));
        for (Bill.Row row : bill.rows()) {
            Stream<String> figures = Stream.of(
                    brief(row.reserved().chipHours()),
                    brief(row.reserved().gibHours()),
                    row.cost() == null ? "no price" : brief(row.cost()),
                    brief(row.unpriced()),
                    brief(row.broken()));
            table.add(Stream.concat(row.names(grouping).stream(), figures.limit(columns))
                    .toArray(String[]::new));
        }
        return table;
    }

    /** The cost is empty if none of the usage has a price. */
    static void csv(Bill bill, Grouping grouping, Appendable out) throws IOException {
        CSVPrinter csv = Csv.printer(out);
        csv.printRecord(Stream.concat(
                        grouping.headings().stream().map(Csv::asText),
                        Stream.of("chip_hours", "gib_hours", "cost", "unpriced_chip_hours", "unpriced_gib_hours"))
                .toList());
        for (Bill.Row row : bill.rows()) {
            List<@Nullable Object> cells = new ArrayList<>(
                    row.names(grouping).stream().map(Csv::asText).toList());
            cells.add(plain(row.reserved().chipHours()));
            cells.add(plain(row.reserved().gibHours()));
            cells.add(row.cost() == null ? null : plain(row.cost()));
            cells.add(plain(row.unpriced().chipHours()));
            cells.add(plain(row.unpriced().gibHours()));
            csv.printRecord(cells);
        }
    }

    /** For CSV, whose columns are fixed. */
    static Stream<String> brokenTime(Bill bill, Grouping grouping) {
        return bill.rows().stream()
                .filter(row -> row.broken().any())
                .map(row -> "%s had %s on broken chips, which is not billed"
                        .formatted(String.join(" ", row.names(grouping)).strip(), brief(row.broken())));
    }

    private static String brief(Bill.Hours hours) {
        return hours.any()
                ? "%s chip-hours, %s GiB-hours".formatted(brief(hours.chipHours()), brief(hours.gibHours()))
                : "";
    }

    /** Rescales the amount so that it prints without an exponent. */
    private static BigDecimal plain(BigDecimal amount) {
        return amount.setScale(Math.max(0, amount.scale()));
    }

    private static String brief(BigDecimal amount) {
        BigDecimal rounded = amount.setScale(2, RoundingMode.HALF_UP);
        return rounded.signum() == 0 && amount.signum() > 0 ? "<0.01" : rounded.toPlainString();
    }
}
