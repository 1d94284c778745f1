package io.ascenddra.cli.bundle;

import io.ascenddra.api.RefusedException;
import io.ascenddra.api.input.Checks;
import io.ascenddra.cli.cluster.Cluster;
import io.ascenddra.cli.doctor.Doctor;
import io.ascenddra.cli.output.Table;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "support-bundle",
        description = "Collects the driver's logs, objects and ledgers into a zip file, without credentials.")
public final class SupportBundle implements Runnable {
    private final Cluster cluster;

    @Spec
    private CommandSpec spec;

    @Parameters(paramLabel = "NODE", description = "Only these nodes' plugin logs and ledgers.")
    private List<String> nodes = List.of();

    @Option(
            names = "--file",
            paramLabel = "FILE",
            description = "A file that does not exist yet. The default is ascend-dra-support-TIME.zip.")
    private @Nullable Path file;

    @Option(names = "--tail", paramLabel = "LINES", description = "The last lines of each log (default 10000).")
    private int tail = 10_000;

    public SupportBundle(Cluster cluster) {
        this.cluster = cluster;
    }

    @Override
    public void run() {
        Checks.between("--tail", tail, 1, 1_000_000);
        // Without a connection every part would fail in the same way, each after its own timeout.
        String version = cluster.raw("/version");
        String time = Instant.now().truncatedTo(ChronoUnit.SECONDS).toString().replaceAll("[-:]", "");
        Path target = file != null ? file : Path.of("ascend-dra-support-" + time + ".zip");
        int missing;
        try (Archive archive = new Archive(target)) {
            archive.add("version.json", () -> version);
            archive.add("cli-version.txt", () -> String.join("\n", spec.root().version()) + "\n");
            archive.add("doctor.txt", () -> Doctor.report(cluster));
            new ObjectParts(cluster, archive).collect();
            new PodParts(cluster, archive, tail).collect(nodes);
            missing = archive.missing();
        } catch (FileAlreadyExistsException e) {
            throw new RefusedException("%s exists already; give --file another name".formatted(target));
        } catch (IOException | UncheckedIOException e) {
            throw new RefusedException("cannot write %s (%s); give --file another place".formatted(target, e));
        }
        if (missing > 0) {
            spec.commandLine()
                    .getErr()
                    .printf(
                            "warning: %d of the parts could not be read; see %s in the archive%n",
                            missing, Archive.MISSING)
                    .flush();
        }
        spec.commandLine().getOut().println(Table.plain(target.toString()));
    }
}
