package io.ascenddra.cli.convert;

import io.ascenddra.api.RefusedException;
import io.ascenddra.api.node.NodeReport;
import io.ascenddra.api.node.NpuNode;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.api.settings.SettingsFile;
import io.ascenddra.cli.cluster.Cluster;
import io.ascenddra.cli.output.Table;
import io.ascenddra.translation.request.ClusterHardware;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code kubectl npu convert}. It prints no manifest if any of its input is refused. */
@Command(name = "convert", description = "Rewrites manifests for openFuyao, HAMi or Huawei's plugin to use claims.")
public final class Convert implements Callable<Integer> {
    /** The output is whole, but still names a legacy resource. */
    private static final int INCOMPLETE = 3;

    enum Format {
        YAML,
        JSON
    }

    private final Cluster cluster;

    @Spec
    private CommandSpec spec;

    @Option(
            names = {"-f", "--filename"},
            required = true,
            paramLabel = "FILE",
            description = "YAML or JSON; - for standard input. May be repeated.")
    private List<String> files = List.of();

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            description = "yaml (the default) or json.")
    private Format format = Format.YAML;

    @Option(names = "--local", description = "Do not ask the cluster for its settings, layout and chips.")
    private boolean local;

    @Option(names = "--settings", paramLabel = "FILE", description = "The driver's settings; implies --local.")
    private @Nullable Path settingsFile;

    public Convert(Cluster cluster) {
        this.cluster = cluster;
    }

    @Override
    public Integer call() {
        List<Document> documents = files.stream()
                .flatMap(file -> ManifestReader.read(file).stream())
                .toList();
        Converter converter = converter();
        List<Document> converted = documents.stream()
                .flatMap(document -> converter.convert(document).stream())
                .toList();
        PrintWriter out = spec.commandLine().getOut();
        out.print(format == Format.JSON ? ManifestWriter.asJson(converted) : ManifestWriter.asYaml(converted));
        out.flush();
        converter
                .leftovers()
                .forEach(text -> spec.commandLine().getErr().println("Not converted: " + Table.plain(text)));
        return converter.leftovers().isEmpty() ? 0 : INCOMPLETE;
    }

    private Converter converter() {
        if (local || settingsFile != null) {
            Settings settings =
                    settingsFile == null ? SettingsFile.parse(new byte[0]) : SettingsFile.read(settingsFile);
            return new Converter(settings, ClusterHardware.UNKNOWN, this::warn);
        }
        try {
            List<NpuNode> nodes = cluster.npuNodes();
            String layout = cluster.driverConfig("ascend-dra-cluster").get("layout");
            if (layout == null) {
                throw new RefusedException("the controller has not written the layout yet");
            }
            return new Converter(
                    cluster.deviceSettings(),
                    ClusterHardware.of(
                            !layout.equals("fixed"),
                            nodes.stream()
                                    .flatMap(node -> Stream.ofNullable(node.getStatus()))
                                    .map(NodeReport::chips)),
                    this::warn);
        } catch (RefusedException e) {
            throw new RefusedException(
                    "cannot read the cluster's layout and chips: %s. To convert for the dynamic layout and any chip of the catalogue, add --local"
                            .formatted(e.getMessage()));
        }
    }

    private void warn(String text) {
        spec.commandLine().getErr().println("Warning: " + Table.plain(text));
    }
}
