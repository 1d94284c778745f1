package io.ascenddra.cli.usage;

import io.ascenddra.api.RefusedException;
import io.ascenddra.api.billing.NpuUsage;
import io.ascenddra.api.billing.PriceHistory;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.cli.cluster.Cluster;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(name = "reprice", description = "Gives the usage of past days the prices that the settings have now.")
public final class Reprice implements Callable<Integer> {
    private final Cluster cluster;

    @Spec
    private CommandSpec spec;

    @Option(names = "--since", required = true, paramLabel = "DAY", description = "The first day, such as 2026-03-01.")
    private String since = "";

    @Option(names = "--until", paramLabel = "DAY", description = "The last day. The default is today.")
    private @Nullable String until;

    public Reprice(Cluster cluster) {
        this.cluster = cluster;
    }

    @Override
    public Integer call() {
        Settings settings = cluster.settings();
        if (settings.prices().isEmpty()) {
            throw new RefusedException("the cluster's settings have no prices; set settings.prices first");
        }
        Instant now = Instant.now();
        LocalDate first = day("--since", since);
        LocalDate last = until == null ? settings.billing().dayOf(now) : day("--until", until);
        if (last.isBefore(first)) {
            throw new RefusedException("--since is %s, which is after %s; give an earlier day".formatted(first, last));
        }
        UsageObjects objects = new UsageObjects(cluster);
        Optional<NpuUsage> stored = objects.prices();
        objects.write(
                PriceHistory.of(stored)
                        .withRepricing(new PriceHistory.Days(first, last), settings.prices(), now.toEpochMilli()),
                stored);
        spec.commandLine()
                .getOut()
                .printf("The usage from %s through %s now has the settings' prices.%n", first, last)
                .flush();
        return 0;
    }

    private static LocalDate day(String flag, String text) {
        try {
            return LocalDate.parse(text);
        } catch (DateTimeException e) {
            throw new RefusedException("%s is '%s'; write a day, such as 2026-03-01".formatted(flag, text));
        }
    }
}
