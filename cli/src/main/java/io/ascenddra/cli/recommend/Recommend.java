package io.ascenddra.cli.recommend;

import io.ascenddra.api.RefusedException;
import io.ascenddra.api.node.NpuNode;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.api.settings.SettingsFile;
import io.ascenddra.cli.cluster.Cluster;
import io.ascenddra.cli.cluster.KubectlFlags;
import io.ascenddra.cli.output.Output;
import io.ascenddra.cli.output.Table;
import io.ascenddra.cli.usage.Period;
import io.ascenddra.cli.usage.prometheus.PrometheusApi;
import io.ascenddra.cli.usage.prometheus.PrometheusLocator;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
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

@Command(
        name = "recommend",
        description = "Shows what each workload should request, and the chips that this would free.")
public final class Recommend implements Callable<Integer> {
    private static final int MOST_DAYS = 92;

    enum Format {
        TEXT,
        CSV,
        JSON
    }

    private final Cluster cluster;
    private final KubectlFlags flags;

    @Spec
    private CommandSpec spec;

    @Option(names = "--since", paramLabel = "TIME", description = "Such as 7d (the default), 12h or 2026-03-01.")
    private String since = "7d";

    @Option(
            names = "--until",
            paramLabel = "TIME",
            description = "The same; a date includes its day. The default is now.")
    private String until = "0s";

    @Option(
            names = "--prometheus",
            paramLabel = "WHERE",
            description =
                    "A URL, or a Service as NAMESPACE/NAME:PORT. The default is the only Service named prometheus-operated.")
    private @Nullable String prometheus;

    @Option(
            names = "--prometheus-selector",
            paramLabel = "MATCHERS",
            description = "This cluster's series in a shared store, such as cluster=\"a\".")
    private String selector = "";

    @Option(
            names = {"-A", "--all-namespaces"},
            description = "Every namespace, even with --namespace; the default for a user who may list NpuNodes.")
    private boolean everyNamespace;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            description = "text (the default), csv or json.")
    private Format format = Format.TEXT;

    public Recommend(Cluster cluster, KubectlFlags flags) {
        this.cluster = cluster;
        this.flags = flags;
    }

    @Override
    public Integer call() throws IOException {
        Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS);
        boolean isTenant = cluster.isForbidden(NpuNode.class);
        Settings settings = settings();
        Period period = Period.parse(since, until, now, settings.billing());
        Instant from = period.from().time();
        Instant to = period.to().time();
        if (Duration.between(from, to).compareTo(Duration.ofDays(MOST_DAYS)) > 0) {
            throw new RefusedException("--since is %s; ask for %d days at most".formatted(since, MOST_DAYS));
        }
        Optional<String> namespace = (isTenant ? Optional.of(cluster.server().namespace()) : flags.namespace())
                .filter(given -> !everyNamespace);
        if (namespace.isPresent() && flags.namespace().isEmpty()) {
            say("note", "this is only for namespace %s, since you may not list NpuNodes".formatted(namespace.get()));
        }
        PrometheusApi api = locatePrometheus();

        List<String> warnings = new ArrayList<>();
        Workloads workloads = Workloads.read(cluster, namespace, now, warnings::add);
        HistoryReader.History history = new HistoryReader(api, workloads, namespace).read(from, to);
        history.onlyRefused().stream()
                .map(workload -> "%s in %s was refused memory or a process, and ended before its use was scraped"
                        .formatted(workload, workload.namespace()))
                .sorted()
                .forEach(warnings::add);
        if (!settings.oversell().isEmpty()) {
            warnings.add("a chip counts as 100 cores here, so shares on oversold chips may free less than is shown");
        }
        Advisor advisor = new Advisor(settings.catalog(), Duration.between(from, to));
        print(Report.of(
                from, to, history.requests().stream().map(advisor::advise).toList(), warnings));
        return 0;
    }

    /** They give only the time zone, the catalogue and a warning, so the defaults serve a user who may not read them. */
    private Settings settings() {
        try {
            return cluster.deviceSettings();
        } catch (RefusedException e) {
            return SettingsFile.parse(new byte[0]);
        }
    }

    private PrometheusApi locatePrometheus() {
        if (prometheus != null) {
            return PrometheusLocator.locate(prometheus, selector, cluster);
        }
        String found = PrometheusLocator.theOnlyOne(cluster);
        say("note", "reading Prometheus at " + found);
        return PrometheusLocator.locate(found, selector, cluster);
    }

    private void print(Report report) throws IOException {
        PrintWriter out = spec.commandLine().getOut();
        switch (format) {
            case TEXT -> ReportText.table(report, out);
            case CSV -> ReportText.csv(report, out);
            case JSON -> out.println(Output.json(report));
        }
        out.flush();
        report.warnings().forEach(warning -> say("warning", warning));
    }

    private void say(String level, String text) {
        spec.commandLine().getErr().println(level + ": " + Table.plain(text));
    }
}
