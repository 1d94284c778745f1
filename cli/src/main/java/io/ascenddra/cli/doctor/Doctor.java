package io.ascenddra.cli.doctor;

import io.ascenddra.api.RefusedException;
import io.ascenddra.api.input.Checks;
import io.ascenddra.cli.cluster.Cluster;
import io.ascenddra.cli.output.Output;
import io.ascenddra.cli.output.Table;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "doctor",
        description = "Checks the cluster and its nodes, and gives each problem's remedy. Exits 1 if a check fails.")
public final class Doctor implements Callable<Integer> {
    private final Cluster cluster;

    @Mixin
    private final Output output = new Output();

    @Option(
            names = "--smoke",
            paramLabel = "NODE",
            description =
                    "Also runs cards, vNPUs and shares on this node, and checks their limits and what is assumed of the hardware.")
    private @Nullable String node;

    @Option(
            names = "--image",
            paramLabel = "IMAGE",
            description = "For --smoke: one with CANN and torch_npu, or with npu-burn.")
    private @Nullable String image;

    @Option(
            names = "--wait",
            paramLabel = "SECONDS",
            description = "For --smoke: how long its pods may take, pull included (default 1800).")
    private int seconds = 1800;

    @Option(
            names = "--report",
            paramLabel = "FILE",
            description = "For --smoke: where to write the report for a bug (default npu-smoke-report.json).")
    private Path reportFile = Path.of("npu-smoke-report.json");

    public Doctor(Cluster cluster) {
        this.cluster = cluster;
    }

    @Override
    public Integer call() throws InterruptedException {
        if ((node == null) != (image == null)) {
            throw new RefusedException("--smoke NODE and --image IMAGE go together; give both");
        }
        Checks.between("--wait", seconds, 1, 86_400);
        Facts facts = Facts.read(cluster);
        List<Finding> findings = check(facts);
        if (node != null && image != null) {
            output.note("Running the smoke test on %s...".formatted(node));
            Smoke.Result smoke = new Smoke(cluster, node, image, Duration.ofSeconds(seconds)).run(facts, output::note);
            findings.addAll(smoke.findings());
            Optional.ofNullable(smoke.report()).ifPresent(this::save);
        }
        output.print(Map.of("findings", findings), out -> print(findings, out));
        return findings.stream().anyMatch(finding -> finding.result() == Finding.Result.FAIL) ? 1 : 0;
    }

    /** A file that cannot be written must not hide the findings. */
    private void save(SmokeReport report) {
        try {
            report.write(reportFile);
            output.note("Wrote %s, which you can attach to a bug.".formatted(reportFile));
        } catch (IOException e) {
            output.note("warning: cannot write the report (%s); give another file with --report".formatted(e));
        }
    }

    /** What the command prints without a smoke test. */
    public static String report(Cluster cluster) {
        StringWriter text = new StringWriter();
        print(check(Facts.read(cluster)), new PrintWriter(text));
        return text.toString();
    }

    private static List<Finding> check(Facts facts) {
        List<Finding> findings = new ArrayList<>(ClusterChecks.of(facts));
        findings.addAll(NodeChecks.of(facts));
        return findings;
    }

    private static void print(List<Finding> findings, PrintWriter out) {
        Table table = new Table("RESULT", "CHECK", "FINDING");
        for (Finding finding : findings) {
            table.add(finding.result().toString(), finding.check(), finding.detail());
            if (!finding.remedy().isEmpty()) {
                table.add("", "", "-> " + finding.remedy());
            }
        }
        table.print(out);
    }
}
