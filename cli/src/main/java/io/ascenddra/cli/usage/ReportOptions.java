package io.ascenddra.cli.usage;

import io.ascenddra.api.settings.Billing;
import io.ascenddra.cli.cluster.Cluster;
import io.ascenddra.cli.cluster.KubectlFlags;
import io.ascenddra.cli.output.Output;
import io.ascenddra.cli.output.Table;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Instant;
import java.util.Optional;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The flags of a command that reports on a period: its bounds, its namespaces, its series and its format. */
public final class ReportOptions {
    enum Format {
        TEXT,
        CSV,
        JSON
    }

    /** Writes the report in one format. */
    public interface Printer {
        void print(PrintWriter out) throws IOException;
    }

    /** {@code namespace} is empty for all. A tenant may read only its own. */
    public record Scope(Optional<String> namespace, boolean isTenant) {}

    @Spec(Spec.Target.MIXEE)
    private CommandSpec command;

    @Option(
            names = "--since",
            paramLabel = "TIME",
            description = "Such as ${DEFAULT-VALUE} (the default), 12h or 2026-03-01.")
    private String since;

    @Option(
            names = "--until",
            paramLabel = "TIME",
            description = "The same; a date includes its day. The default is now.")
    private String until = "0s";

    @Option(
            names = "--prometheus-selector",
            paramLabel = "MATCHERS",
            description = "This cluster's series in a shared store, such as cluster=\"a\".")
    private String selector = "";

    @Option(
            names = {"-A", "--all-namespaces"},
            description = "Every namespace, even with --namespace; the default for a user who may read them all.")
    private boolean everyNamespace;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            description = "text (the default), csv or json.")
    private Format format = Format.TEXT;

    public ReportOptions(String defaultSince) {
        since = defaultSince;
    }

    public Period period(Instant now, Billing billing) {
        return Period.parse(since, until, now, billing);
    }

    public String selector() {
        return selector;
    }

    /** A tenant is a user who may not list the kind. One that named no namespace is told which it gets. */
    public Scope scope(Cluster cluster, KubectlFlags flags, Class<? extends HasMetadata> kind) {
        if (everyNamespace || !cluster.isForbidden(kind)) {
            return new Scope(flags.namespace().filter(given -> !everyNamespace), false);
        }
        String own = cluster.server().namespace();
        if (flags.namespace().isEmpty()) {
            note("this is only for namespace %s, since you may not list %ss".formatted(own, kind.getSimpleName()));
        }
        return new Scope(Optional.of(own), true);
    }

    boolean isCsv() {
        return format == Format.CSV;
    }

    public void print(Object report, Printer asText, Printer asCsv) throws IOException {
        PrintWriter out = command.commandLine().getOut();
        switch (format) {
            case TEXT -> asText.print(out);
            case CSV -> asCsv.print(out);
            case JSON -> out.println(Output.json(report));
        }
        out.flush();
    }

    public void note(String text) {
        command.commandLine().getErr().println("note: " + Table.plain(text));
    }

    public void warn(String text) {
        command.commandLine().getErr().println("warning: " + Table.plain(text));
    }
}
