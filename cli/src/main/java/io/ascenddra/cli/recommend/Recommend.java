package io.ascenddra.cli.recommend;

import io.ascenddra.api.RefusedException;
import io.ascenddra.api.node.NpuNode;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.api.settings.SettingsFile;
import io.ascenddra.cli.cluster.Cluster;
import io.ascenddra.cli.cluster.KubectlFlags;
import io.ascenddra.cli.usage.Period;
import io.ascenddra.cli.usage.ReportOptions;
import io.ascenddra.cli.usage.prometheus.PrometheusApi;
import io.ascenddra.cli.usage.prometheus.PrometheusLocator;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "recommend",
        description = "Shows what each workload should request, and the chips that this would free.")
public final class Recommend implements Callable<Integer> {
    private static final int MOST_DAYS = 92;

    private final Cluster cluster;
    private final KubectlFlags flags;

    @Mixin
    private final ReportOptions options = new ReportOptions("7d");

    @Option(
            names = "--prometheus",
            paramLabel = "WHERE",
            description =
                    "A URL, or a Service as NAMESPACE/NAME:PORT. The default is the only Service named prometheus-operated.")
    private @Nullable String prometheus;

    public Recommend(Cluster cluster, KubectlFlags flags) {
        this.cluster = cluster;
        this.flags = flags;
    }

    @Override
    public Integer call() throws IOException {
        Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS);
        Optional<String> namespace =
                options.scope(cluster, flags, NpuNode.class).namespace();
        Settings settings = settings();
        Period period = options.period(now, settings.billing());
        Instant from = period.from().time();
        Instant to = period.to().time();
        if (Duration.between(from, to).compareTo(Duration.ofDays(MOST_DAYS)) > 0) {
            throw new RefusedException(
                    "the period is from %s to %s; ask for %d days at most".formatted(from, to, MOST_DAYS));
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
        Report report = Report.of(
                from, to, history.requests().stream().map(advisor::advise).toList(), warnings);
        options.print(report, out -> ReportText.table(report, out), out -> ReportText.csv(report, out));
        warnings.forEach(options::warn);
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
            return PrometheusLocator.locate(prometheus, options.selector(), cluster);
        }
        String found = PrometheusLocator.theOnlyOne(cluster);
        options.note("reading Prometheus at " + found);
        return PrometheusLocator.locate(found, options.selector(), cluster);
    }
}
