package io.ascenddra.cli.output;

import io.ascenddra.api.Bytes;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Columns as kubectl prints them. */
public final class Table {
    private static final int GAP = 2;
    private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\p{Cf}]");

    private final List<List<String>> rows = new ArrayList<>();

    public Table(String... headings) {
        add(headings);
    }

    public void add(String... cells) {
        rows.add(Stream.of(cells).map(Table::plain).toList());
    }

    /**
     * Replaces control characters, because names and messages from the cluster could contain terminal escape sequences.
     */
    public static String plain(String text) {
        return CONTROL.matcher(text).replaceAll(" ");
    }

    public static String plainLines(String text) {
        return String.join("\n", text.lines().map(Table::plain).toList());
    }

    /** In Gi, with one decimal at most and no unit. */
    public static String gib(double bytes) {
        return String.format(Locale.ROOT, "%.1f", bytes / Bytes.GIB.count()).replace(".0", "");
    }

    public void print(PrintWriter out) {
        int[] widths = new int[rows.get(0).size()];
        for (List<String> row : rows) {
            for (int i = 0; i < row.size(); i++) {
                widths[i] = Math.max(widths[i], row.get(i).length());
            }
        }
        for (List<String> row : rows) {
            StringBuilder line = new StringBuilder();
            for (int i = 0; i < row.size(); i++) {
                line.append(row.get(i))
                        .append(" ".repeat(widths[i] + GAP - row.get(i).length()));
            }
            out.println(line.toString().stripTrailing());
        }
    }
}
