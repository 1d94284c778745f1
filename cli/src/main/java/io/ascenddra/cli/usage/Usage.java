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
import io.ascenddra.cli.usage.prometheus.HistoryImporter;
import io.ascenddra.cli.usage.prometheus.PrometheusLocator;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "usage", description = "Shows what each namespace has reserved, and its cost.")
public final class Usage implements Callable<Integer> {
    /** The bill is printed, but has a gap or usage without a price. */
    private static final int INCOMPLETE = 3;

    private final Cluster cluster;
    private final KubectlFlags flags;

    @Mixin
    private final ReportOptions options = new ReportOptions("30d");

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

    public Usage(Cluster cluster, KubectlFlags flags) {
        this.cluster = cluster;
        this.flags = flags;
    }

    @Override
    public Integer call() throws IOException {
        Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS);
        ReportOptions.Scope scope = options.scope(cluster, flags, NpuUsage.class);
        BillingSource source =
                scope.isTenant() ? new BillingSource.OwnNamespace(cluster) : new BillingSource.WholeCluster(cluster);
        BillingTerms terms = source.terms();
        Billing billing = terms.billing();
        List<Price> prices = settingsFile == null
                ? terms.prices()
                : SettingsFile.read(settingsFile).prices();
        Period asked = options.period(now, billing);
        Records records = Records.read(source, asked);
        if (importHistory || prometheus != null) {
            records = withHistory(records, asked, billing, now);
        }
        Period period = records.fit(asked, billing);
        PriceHistory history = settingsFile == null ? terms.history() : PriceHistory.NONE;
        BillBuilder builder =
                new BillBuilder(period, history.withSettings(prices, now.toEpochMilli()), scope.namespace());
        Gaps gaps = new Gaps(period, billing, now);
        records.forEach(usage -> {
            builder.add(usage);
            gaps.add(usage);
        });
        Grouping grouping = new Grouping(by, detail);
        grouping.check(billing, builder.labelKeys());
        List<String> warnings = new ArrayList<>(gaps.warnings(scope.namespace(), terms.nodes(), source));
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
                        () -> PrometheusLocator.locate(prometheus, options.selector(), cluster), billing, now)
                .read(period.from().time(), period.to().time(), gaps.beforeRecords()).stream()
                        .filter(day -> records.named(day.name())
                                .map(stored ->
                                        HistoryImporter.improves(day, BillingFormat.read(stored, DailyUsage.class)))
                                .orElse(true))
                        .toList();
        if (importHistory) {
            days.forEach(day -> new UsageObjects(cluster).write(day, records.named(day.name())));
            options.note("imported %d days from Prometheus".formatted(days.size()));
        }
        return records.with(days);
    }

    private void print(Bill bill, Grouping grouping, boolean rounded) throws IOException {
        options.print(bill, out -> BillText.table(bill, grouping).print(out), out -> BillText.csv(bill, grouping, out));
        if (rounded) {
            options.note("the bill is from %s to %s, because older days are kept as totals"
                    .formatted(bill.from(), bill.to()));
        }
        if (options.isCsv()) {
            BillText.brokenTime(bill, grouping).forEach(options::note);
        }
        bill.warnings().forEach(options::warn);
    }
}
