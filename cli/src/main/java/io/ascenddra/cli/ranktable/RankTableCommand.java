package io.ascenddra.cli.ranktable;

import io.ascenddra.api.RefusedException;
import io.ascenddra.api.input.Checks;
import io.ascenddra.cli.cluster.Cluster;
import io.ascenddra.cli.output.Output;
import io.ascenddra.cli.output.Table;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "ranktable", description = "Prints HCCL's rank table for the pods of a running job.")
public final class RankTableCommand implements Runnable {
    private final Cluster cluster;

    @Spec
    private CommandSpec command;

    @Parameters(
            arity = "0..1",
            paramLabel = "JOB",
            description = "A Job's name, or KIND/NAME for one of: " + JobPods.KINDS + ".")
    private @Nullable String job;

    @Option(
            names = {"-l", "--selector"},
            paramLabel = "LABELS",
            description = "Selects the pods, in place of JOB.")
    private @Nullable String selector;

    @Option(names = "--ranks", paramLabel = "N", description = "Fails unless the pods have exactly this many chips.")
    private @Nullable Integer expectedRanks;

    @Option(
            names = "--table-version",
            paramLabel = "VERSION",
            description = "1.0 or 1.2. The default is 1.2 if every chip is in a super-pod.")
    private @Nullable String version;

    @Option(
            names = "--device-port",
            paramLabel = "PORT",
            description =
                    "The port on which HCCL listens on each chip. Shares need one that their neighbours do not use.")
    private @Nullable Integer devicePort;

    public RankTableCommand(Cluster cluster) {
        this.cluster = cluster;
    }

    @Override
    public void run() {
        if (version != null && !List.of(RankTable.PLAIN, RankTable.SUPER_POD).contains(version)) {
            throw new RefusedException("cannot write a table of version '%s'; give 1.0 or 1.2".formatted(version));
        }
        if (devicePort != null) {
            Checks.between("--device-port", devicePort, 1024, 65_535);
        }
        List<Rank> ranks = new RankReader(cluster).read(pods().running(expectedRanks != null));
        if (expectedRanks != null && ranks.size() != expectedRanks) {
            throw new RefusedException(
                    "the pods have %d chips, and --ranks is %d; wait until all of them run, or correct the number"
                            .formatted(ranks.size(), expectedRanks));
        }
        RankTable table = RankTable.of(ranks, version, devicePort);
        table.warnings().forEach(text -> command.commandLine().getErr().println("warning: " + Table.plain(text)));
        command.commandLine().getOut().println(Output.json(table.json()));
    }

    private JobPods pods() {
        if (job != null && selector == null) {
            return JobPods.named(cluster, job);
        }
        if (job == null && selector != null && !selector.isBlank()) {
            return JobPods.labelled(cluster, selector);
        }
        throw new RefusedException("give either a job's name or --selector LABELS");
    }
}
