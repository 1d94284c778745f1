package io.ascenddra.cli.output;

import java.io.IOException;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVPrinter;
import org.apache.commons.csv.QuoteMode;

/** CSV that is safe to open in a spreadsheet. */
public final class Csv {
    /** Text that a spreadsheet would read as a formula, a number, a date or a boolean, even if it is quoted. */
    private static final Pattern NOT_TEXT = Pattern.compile("(?is)[=+\\-@\\s'].*|[\\d.-]+(e-?\\d+)?|true|false"
            + "|(\\d+-?)?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*-?\\d[\\d-]*"
            + "|\\d+-?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*");

    private Csv() {}

    /** It quotes names, and not numbers. */
    public static CSVPrinter printer(Appendable out) throws IOException {
        return new CSVPrinter(
                out,
                CSVFormat.RFC4180.builder().setQuoteMode(QuoteMode.NON_NUMERIC).get());
    }

    public static String asText(String name) {
        return NOT_TEXT.matcher(name).matches() ? "'" + name : name;
    }
}
