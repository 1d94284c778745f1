package io.ascenddra.cli.connection;

import io.ascenddra.api.RefusedException;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** The kubeconfig files, in order. The first that has a name, or a current context, decides it. */
record Kubeconfig(Map<Path, JsonNode> files) {
    private static final List<String> FILE_FIELDS =
            List.of("certificate-authority", "client-certificate", "client-key", "tokenFile");

    /** Only the file of {@code --kubeconfig} has to exist. */
    static Kubeconfig read(Optional<String> flag, Environment environment) {
        String home = environment.get("HOME").orElse(System.getProperty("user.home"));
        Stream<Path> paths = flag.map(file -> Stream.of(Path.of(file)))
                .orElseGet(() -> environment
                        .get("KUBECONFIG")
                        .map(list -> Stream.of(list.split(File.pathSeparator))
                                .filter(file -> !file.isEmpty())
                                .map(Path::of))
                        .orElse(Stream.of(Path.of(home, ".kube", "config")))
                        .filter(Files::exists));
        Map<Path, JsonNode> files = new LinkedHashMap<>();
        paths.forEach(file -> files.put(file.toAbsolutePath(), parse(file)));
        return new Kubeconfig(files);
    }

    private static JsonNode parse(Path file) {
        try {
            return YAMLMapper.shared().readTree(Section.read("kubeconfig", file));
        } catch (JacksonException e) {
            // The parser's message would quote the line, which may hold a token.
            throw new RefusedException(
                    "the kubeconfig %s is not valid YAML; kubectl config view shows where".formatted(file));
        }
    }

    Optional<String> currentContext() {
        return files.values().stream()
                .flatMap(file -> new Section(file).text("current-context").stream())
                .findFirst();
    }

    /** The kind is {@code context}, {@code cluster} or {@code user}. */
    Optional<Section> find(String kind, String name) {
        return files.entrySet().stream()
                .flatMap(file -> file.getValue()
                        .path(kind + "s")
                        .valueStream()
                        .filter(entry -> name.equals(entry.path("name").asString("")))
                        .map(entry -> withAbsolutePaths(entry.path(kind), file.getKey())))
                .findFirst();
    }

    Section get(String kind, String name) {
        return find(kind, name)
                .orElseThrow(() -> new RefusedException(
                        "the kubeconfig has no %1$s '%2$s'; see kubectl config get-%1$ss".formatted(kind, name)));
    }

    /** A path is relative to the file that has it. A command without a slash is looked up on the PATH. */
    private static Section withAbsolutePaths(JsonNode fields, Path file) {
        Section section = new Section(fields);
        if (fields instanceof ObjectNode object) {
            for (String field : FILE_FIELDS) {
                section.text(field)
                        .ifPresent(path ->
                                object.put(field, file.resolveSibling(path).toString()));
            }
            section.part("exec")
                    .text("command")
                    .filter(command -> command.contains(File.separator))
                    .ifPresent(command -> object.withObjectProperty("exec")
                            .put("command", file.resolveSibling(command).toString()));
        }
        return section;
    }
}
