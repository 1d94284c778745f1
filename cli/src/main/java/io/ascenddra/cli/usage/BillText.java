package io.ascenddra.cli.usage;

import io.ascenddra.api.usage.BillingKey;
import io.ascenddra.cli.output.Table;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVPrinter;
import org.apache.commons.csv.QuoteMode;
import org.jspecify.annotations.Nullable;

/** Formats a bill as a table or as CSV. */
final class BillText {
    /** Text that a spreadsheet would read as a formula, a number, a date or a boolean, even if it is quoted. */
    private static final Pattern NOT_TEXT = Pattern.compile("(?is)[=+\\-@\\s'].*|[\\d.-]+(e-?\\d+)?|true|false"
            + "|(\\d+-?)?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*-?\\d[\\d-]*"
            + "|\\d+-?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*");

    private BillText() {}

    static Table table(Bill bill, boolean detail) {
        Table table = new Table(
                Stream.concat(headings(detail), Stream.of("chip-hours", "gib-hours", "cost", "without a price"))
                        .map(heading -> heading.toUpperCase(Locale.ROOT))
                        .toArray(String[]::new));
        for (Bill.Row row : bill.rows()) {
            Bill.Hours unpriced = row.unpriced();
            Stream<String> figures = Stream.of(
                    brief(row.reserved().chipHours()),
                    brief(row.reserved().gibHours()),
                    row.cost() == null ? "no price" : brief(row.cost()),
                    unpriced.gibHours().signum() == 0
                            ? ""
                            : "%s chip-hours, %s GiB-hours"
                                    .formatted(brief(unpriced.chipHours()), brief(unpriced.gibHours())));
            table.add(Stream.concat(names(row.billingKey(), detail), figures).toArray(String[]::new));
        }
        return table;
    }

    /** Names are quoted and numbers are not. The cost is empty if none of the usage has a price. */
    static void csv(Bill bill, boolean detail, Appendable out) throws IOException {
        CSVPrinter csv = new CSVPrinter(
                out,
                CSVFormat.RFC4180.builder().setQuoteMode(QuoteMode.NON_NUMERIC).get());
        csv.printRecord(Stream.concat(
                        headings(detail),
                        Stream.of("chip_hours", "gib_hours", "cost", "unpriced_chip_hours", "unpriced_gib_hours"))
                .toList());
        for (Bill.Row row : bill.rows()) {
            List<@Nullable Object> cells = new ArrayList<>(
                    names(row.billingKey(), detail).map(BillText::asText).toList());
            cells.add(plain(row.reserved().chipHours()));
            cells.add(plain(row.reserved().gibHours()));
            cells.add(row.cost() == null ? null : plain(row.cost()));
            cells.add(plain(row.unpriced().chipHours()));
            cells.add(plain(row.unpriced().gibHours()));
            csv.printRecord(cells);
        }
    }

    static String asText(String name) {
        return NOT_TEXT.matcher(name).matches() ? "'" + name : name;
    }

    private static Stream<String> headings(boolean detail) {
        return names(new BillingKey("namespace", "class", "model", "policy"), detail);
    }

    private static Stream<String> names(BillingKey billingKey, boolean detail) {
        return Stream.of(billingKey.namespace(), billingKey.deviceClass(), billingKey.model(), billingKey.policy())
                .limit(detail ? 4 : 1);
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
