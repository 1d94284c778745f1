package io.ascenddra.cli.recommend;

import io.ascenddra.api.usage.Use;
import io.ascenddra.cli.output.Csv;
import io.ascenddra.cli.output.Table;
import java.io.IOException;
import java.io.PrintWriter;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVPrinter;
import org.jspecify.annotations.Nullable;

/** Formats a report as a table or as CSV. */
final class ReportText {
    private static final List<String> CSV_HEADINGS = List.of(
            ("namespace workload container request model devices hours bought_kind bought_cores bought_memory_bytes used_cores"
                            + " used_memory_bytes recommended_kind recommended_cores recommended_memory_bytes chips_freed notes")
                    .split(" ", -1));

    private ReportText() {}

    static void table(Report report, PrintWriter out) {
        Table table = new Table(
                "NAMESPACE",
                "WORKLOAD",
                "REQUEST",
                "MODEL",
                "DEVICES",
                "BOUGHT",
                "USED",
                "RECOMMENDED",
                "FREES",
                "NOTES");
        for (Recommendation row : report.rows()) {
            table.add(
                    row.namespace(),
                    row.workload(),
                    row.container().isEmpty() ? row.request() : row.container() + "/" + row.request(),
                    row.model(),
                    row.devices().stripTrailingZeros().toPlainString(),
                    text(row.bought()),
                    text(row.used()),
                    advice(row),
                    row.chipsFreed().toPlainString(),
                    String.join("; ", row.notes()));
        }
        table.print(out);
        out.println();
        out.println("Smaller requests would free %s chips.".formatted(report.chipsFreed())
                + (report.chipsNeeded().signum() > 0
                        ? " Larger ones would take %s.".formatted(report.chipsNeeded())
                        : ""));
    }

    /** A figure that is unknown, or not advised, is empty. */
    static void csv(Report report, Appendable out) throws IOException {
        CSVPrinter csv = Csv.printer(out);
        csv.printRecord(CSV_HEADINGS);
        for (Recommendation row : report.rows()) {
            List<@Nullable Object> cells = new ArrayList<>();
            Stream.of(row.namespace(), row.workload(), row.container(), row.request(), row.model())
                    .map(Csv::asText)
                    .forEach(cells::add);
            cells.addAll(List.<BigDecimal>of(row.devices(), row.hours()));
            cells.addAll(cells(row.bought()));
            cells.add(row.used().cores());
            cells.add(row.used().memory());
            cells.addAll(cells(row.recommended()));
            cells.add(row.chipsFreed());
            cells.add(String.join("; ", row.notes()));
            csv.printRecord(cells);
        }
    }

    private static List<@Nullable Object> cells(@Nullable Size size) {
        return size == null
                ? Arrays.asList(new Object[3])
                : List.of(Csv.asText(size.kind()), size.cores(), size.memory());
    }

    private static String advice(Recommendation row) {
        return Optional.ofNullable(row.recommended())
                .map(size -> size.equals(row.bought()) ? "keep" : text(size))
                .orElse("?");
    }

    private static String text(Size size) {
        return "%s %d%% %sGi".formatted(size.kind(), size.cores(), Table.gib((double) size.memory()));
    }

    private static String text(Use use) {
        return (use.cores() == null ? "?" : Math.round(use.cores()) + "%") + " "
                + (use.memory() == null ? "?" : Table.gib(use.memory().doubleValue()) + "Gi");
    }
}
