package io.ascenddra.cli.output;

import java.io.PrintWriter;
import java.util.function.Consumer;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;
import tools.jackson.core.StreamWriteFeature;
import tools.jackson.databind.json.JsonMapper;

/** The {@code -o} flag of a command that prints text or JSON. */
public final class Output {
    enum Format {
        TEXT,
        JSON
    }

    @Spec(Spec.Target.MIXEE)
    private CommandSpec command;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            description = "text (the default) or json.")
    private Format format = Format.TEXT;

    public static String json(Object result) {
        return JsonMapper.builder()
                .enable(StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN)
                .build()
                .writerWithDefaultPrettyPrinter()
                .writeValueAsString(result);
    }

    public void print(Object result, Consumer<PrintWriter> asText) {
        PrintWriter out = command.commandLine().getOut();
        if (format == Format.JSON) {
            out.println(json(result));
        } else {
            asText.accept(out);
        }
        out.flush();
    }

    /** Prints to standard error, so that standard output stays parseable. */
    public void note(String text) {
        command.commandLine().getErr().println(Table.plain(text));
    }
}
