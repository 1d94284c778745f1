package io.ascenddra.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.ascenddra.api.RefusedException;
import io.ascenddra.cli.bundle.SupportBundle;
import io.ascenddra.cli.cluster.ApiServer;
import io.ascenddra.cli.cluster.Cluster;
import io.ascenddra.cli.cluster.KubectlFlags;
import io.ascenddra.cli.connection.Environment;
import io.ascenddra.cli.connection.HttpApiServer;
import io.ascenddra.cli.convert.Convert;
import io.ascenddra.cli.doctor.Doctor;
import io.ascenddra.cli.maintenance.Cordon;
import io.ascenddra.cli.maintenance.Drain;
import io.ascenddra.cli.maintenance.ResetChip;
import io.ascenddra.cli.maintenance.Uncordon;
import io.ascenddra.cli.output.Table;
import io.ascenddra.cli.ranktable.RankTableCommand;
import io.ascenddra.cli.recommend.Recommend;
import io.ascenddra.cli.top.Top;
import io.ascenddra.cli.usage.Reprice;
import io.ascenddra.cli.usage.Usage;
import io.ascenddra.cli.why.Why;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/**
 * {@code kubectl npu}. Commands write to their {@code CommandLine}'s writers, and throw {@link RefusedException} for a
 * user's mistake.
 */
@Command(
        name = "kubectl npu",
        description = "Shows, explains and bills the use of Ascend NPUs.",
        footer =
                "%nIt also takes kubectl's --server, --cluster, --user, --token, --as, --as-group, --as-uid, --request-timeout"
                        + " and TLS flags.",
        versionProvider = Main.Version.class,
        mixinStandardHelpOptions = true,
        scope = ScopeType.INHERIT)
public final class Main {
    private Main() {}

    public static void main(String[] arguments) {
        KubectlFlags flags = new KubectlFlags();
        HttpApiServer server = new HttpApiServer(flags, Environment.ofProcess());
        server.loadInBackground();
        int exitCode = commandLine(flags, server, arguments)
                .setOut(new PrintWriter(new OutputStreamWriter(System.out, UTF_8), true))
                .execute(arguments);
        server.closeIdleConnections();
        System.exit(exitCode);
    }

    /** If the arguments start with a command it has only that one, since picocli takes time to inspect each. */
    public static CommandLine commandLine(KubectlFlags flags, ApiServer server, String... arguments) {
        List<Object> all = commands(new Cluster(server), flags);
        List<Object> named = all.stream()
                .filter(command -> arguments.length > 0
                        && command.getClass()
                                .getAnnotation(Command.class)
                                .name()
                                .equals(arguments[0])
                        && !(command instanceof Complete))
                .toList();
        CommandLine root = new CommandLine(new Main()).addMixin("kubectl", flags);
        (named.isEmpty() ? all : named).forEach(root::addSubcommand);
        return root.setCaseInsensitiveEnumValuesAllowed(true)
                .setExpandAtFiles(false)
                .setAllowOptionsAsOptionParameters(true)
                .setOverwrittenOptionsAllowed(true)
                .setUsageHelpAutoWidth(true)
                .setExecutionExceptionHandler((e, command, parsed) -> {
                    if (!(e instanceof RefusedException)) {
                        throw e;
                    }
                    command.getErr().println("error: " + Table.plainLines(String.valueOf(e.getMessage())));
                    return 1;
                });
    }

    private static List<Object> commands(Cluster cluster, KubectlFlags flags) {
        return List.of(
                new Top(cluster, flags),
                new Why(cluster),
                new RankTableCommand(cluster),
                new Doctor(cluster),
                new Cordon(cluster),
                new Uncordon(cluster),
                new Drain(cluster),
                new ResetChip(cluster),
                new SupportBundle(cluster),
                new Usage(cluster, flags),
                new Reprice(cluster),
                new Recommend(cluster, flags),
                new Convert(cluster),
                new Complete(cluster));
    }

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"kubectl npu " + Main.class.getPackage().getImplementationVersion()};
        }
    }
}
