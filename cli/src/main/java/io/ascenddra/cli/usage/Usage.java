package io.ascenddra.cli.usage;

import io.ascenddra.api.settings.Price;
import io.ascenddra.api.settings.SettingsFile;
import io.ascenddra.cli.cluster.Cluster;
import io.ascenddra.cli.cluster.KubectlFlags;
import io.ascenddra.cli.output.Output;
import io.ascenddra.cli.output.Table;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(name = "usage", description = "Shows what each namespace has reserved, and its cost, from Prometheus.")
public final class Usage implements Callable<Integer> {
    enum Format {
        TEXT,
        CSV,
        JSON
    }

    private final Cluster cluster;
    private final KubectlFlags flags;

    @Spec
    private CommandSpec spec;

    @Option(
            names = "--since",
            paramLabel = "TIME",
            description = "Such as 30d (the default), 12h or 2026-03-01, in UTC.")
    private String since = "30d";

    @Option(
            names = "--until",
            paramLabel = "TIME",
            description = "The same; a date includes its day. The default is now.")
    private String until = "0s";

    @Option(
            names = "--prometheus",
            paramLabel = "WHERE",
            description = "A URL, or a Service as NAMESPACE/NAME:PORT. The default is the Service prometheus-operated.")
    private @Nullable String prometheus;

    @Option(
            names = "--settings",
            paramLabel = "FILE",
            description = "Takes the prices from here, not from the cluster.")
    private @Nullable Path settings;

    @Option(names = "--detail", description = "A row for each class, model and policy.")
    private boolean detail;

    @Option(
            names = {"-A", "--all-namespaces"},
            description = "Every namespace, even with --namespace; the default.")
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
        Span span = Span.parse(since, until, Instant.now().truncatedTo(ChronoUnit.SECONDS));
        List<Price> prices = (settings == null ? cluster.settings() : SettingsFile.read(settings)).prices();
        History history = History.read(PrometheusApi.at(prometheus, cluster), span.cutAt(prices));
        Optional<String> only = flags.namespace().filter(given -> !everyNamespace);
        Bill bill = Bill.of(span, only.map(history::of).orElse(history), prices, detail);
        PrintWriter out = spec.commandLine().getOut();
        switch (format) {
            case TEXT -> BillText.table(bill, detail).print(out);
            case CSV -> BillText.csv(bill, detail, out);
            case JSON -> out.println(Output.json(bill));
        }
        out.flush();
        bill.warnings().forEach(warning -> spec.commandLine().getErr().println("warning: " + Table.plain(warning)));
        return 0;
    }
}
