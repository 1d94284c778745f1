package io.ascenddra.cli.usage;

import io.ascenddra.api.billing.BillingFormat;
import io.ascenddra.api.billing.BillingTerms;
import io.ascenddra.api.billing.DailyUsage;
import io.ascenddra.api.billing.NpuUsage;
import io.ascenddra.api.billing.PriceHistory;
import io.ascenddra.api.settings.Billing;
import io.ascenddra.api.settings.Price;
import io.ascenddra.api.settings.SettingsFile;
import io.ascenddra.cli.cluster.Cluster;
import io.ascenddra.cli.cluster.KubectlFlags;
import io.ascenddra.cli.output.Output;
import io.ascenddra.cli.output.Table;
import io.ascenddra.cli.usage.prometheus.HistoryImporter;
import io.ascenddra.cli.usage.prometheus.PrometheusLocator;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(name = "usage", description = "Shows what each namespace has reserved, and its cost.")
public final class Usage implements Callable<Integer> {
    /** The bill is printed, but has a gap or usage without a price. */
    private static final int INCOMPLETE = 3;

    enum Format {
        TEXT,
        CSV,
        JSON
    }

    private final Cluster cluster;
    private final KubectlFlags flags;

    @Spec
    private CommandSpec spec;

    @Option(names = "--since", paramLabel = "TIME", description = "Such as 30d (the default), 12h or 2026-03-01.")
    private String since = "30d";

    @Option(
            names = "--until",
            paramLabel = "TIME",
            description = "The same; a date includes its day. The default is now.")
    private String until = "0s";

    @Option(
            names = "--by",
            split = ",",
            paramLabel = "KEY",
            description = "Groups by namespace (the default), or by labels that settings.billing names.")
    private List<String> by = List.of(Grouping.NAMESPACE);

    @Option(names = "--detail", description = "A row for each class, model and policy.")
    private boolean detail;

    @Option(
            names = "--settings",
            paramLabel = "FILE",
            description = "Takes the prices for the whole period from here, not from the cluster.")
    private @Nullable Path settingsFile;

    @Option(names = "--import", description = "First stores the period's history that only Prometheus holds.")
    private boolean importHistory;

    @Option(
            names = "--prometheus",
            paramLabel = "WHERE",
            description = "Reads that history from a URL, or a Service as NAMESPACE/NAME:PORT.")
    private @Nullable String prometheus;

    @Option(
            names = "--prometheus-selector",
            paramLabel = "MATCHERS",
            description = "This cluster's series in a shared store, such as cluster=\"a\".")
    private String selector = "";

    @Option(
            names = {"-A", "--all-namespaces"},
            description = "Every namespace, even with --namespace; the default for a user who may list NpuUsages.")
    private boolean everyNamespace;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            description = "text (the default), csv or json.")
    private Format format = Format.TEXT;

    public Usage(Cluster cluster, KubectlFlags flags) {
        this.cluster = cluster;
        this.flags = flags;
    }

    @Override
    public Integer call() throws IOException {
        Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS);
        boolean isTenant = !everyNamespace && cluster.isForbidden(NpuUsage.class);
        BillingSource source =
                isTenant ? new BillingSource.OwnNamespace(cluster) : new BillingSource.WholeCluster(cluster);
        if (isTenant && flags.namespace().isEmpty()) {
            note("this bill is only for namespace %s, since you may not list NpuUsages"
                    .formatted(cluster.server().namespace()));
        }
        BillingTerms terms = source.terms();
        Billing billing = terms.billing();
        List<Price> prices = settingsFile == null
                ? terms.prices()
                : SettingsFile.read(settingsFile).prices();
        Period asked = Period.parse(since, until, now, billing);
        Records records = Records.read(source, asked);
        if (importHistory || prometheus != null) {
            records = withHistory(records, asked, billing, now);
        }
        Period period = records.fit(asked, billing);
        Optional<String> namespace = isTenant
                ? Optional.of(cluster.server().namespace())
                : flags.namespace().filter(given -> !everyNamespace);
        PriceHistory history = settingsFile == null ? terms.history() : PriceHistory.NONE;
        BillBuilder builder = new BillBuilder(period, history.withSettings(prices, now.toEpochMilli()), namespace);
        Gaps gaps = new Gaps(period, billing, now);
        records.forEach(usage -> {
            builder.add(usage);
            gaps.add(usage);
        });
        Grouping grouping = new Grouping(by, detail);
        grouping.check(billing, builder.labelKeys());
        List<String> warnings = new ArrayList<>(gaps.warnings(namespace, terms.nodes(), source));
        if (!prices.isEmpty() || builder.hasPrice()) {
            warnings.addAll(builder.unpriced());
        }
        print(
                new Bill(period.from().time(), period.to().time(), builder.rows(grouping), warnings),
                grouping,
                !period.equals(asked));
        return warnings.isEmpty() ? 0 : INCOMPLETE;
    }

    private Records withHistory(Records records, Period period, Billing billing, Instant now) {
        Gaps gaps = new Gaps(period, billing, now);
        records.forEach(gaps::add);
        List<DailyUsage> days = new HistoryImporter(
                        () -> PrometheusLocator.locate(prometheus, selector, cluster), billing, now)
                .read(period.from().time(), period.to().time(), gaps.beforeRecords()).stream()
                        .filter(day -> records.named(day.name())
                                .map(stored ->
                                        HistoryImporter.improves(day, BillingFormat.read(stored, DailyUsage.class)))
                                .orElse(true))
                        .toList();
        if (importHistory) {
            days.forEach(day -> new UsageObjects(cluster).write(day, records.named(day.name())));
            note("imported %d days from Prometheus".formatted(days.size()));
        }
        return records.with(days);
    }

    private void print(Bill bill, Grouping grouping, boolean rounded) throws IOException {
        PrintWriter out = spec.commandLine().getOut();
        switch (format) {
            case TEXT -> BillText.table(bill, grouping).print(out);
            case CSV -> BillText.csv(bill, grouping, out);
            case JSON -> out.println(Output.json(bill));
        }
        out.flush();
        if (rounded) {
            note("the bill is from %s to %s, because older days are kept as totals".formatted(bill.from(), bill.to()));
        }
        if (format == Format.CSV) {
            BillText.brokenTime(bill, grouping).forEach(this::note);
        }
        bill.warnings().forEach(warning -> spec.commandLine().getErr().println("warning: " + Table.plain(warning)));
    }

    private void note(String text) {
        spec.commandLine().getErr().println("note: " + Table.plain(text));
    }
}
