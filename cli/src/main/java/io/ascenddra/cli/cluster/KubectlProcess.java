package io.ascenddra.cli.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.ascenddra.api.RefusedException;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** Runs the kubectl that is on the PATH. */
public record KubectlProcess(KubectlFlags flags) implements Kubectl {
    @Override
    public String feed(String input, List<String> arguments) {
        List<String> line = new ArrayList<>(List.of("kubectl"));
        line.addAll(flags.arguments());
        line.addAll(arguments);
        try {
            Process process = new ProcessBuilder(line).start();
            FutureTask<byte[]> errors = new FutureTask<>(process.getErrorStream()::readAllBytes);
            new Thread(errors).start();
            try (OutputStream in = process.getOutputStream()) {
                in.write(input.getBytes(UTF_8));
            }
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            if (process.waitFor() != 0) {
                throw new RefusedException(errorMessage(new String(errors.get(), UTF_8)));
            }
            return output;
        } catch (IOException | ExecutionException | InterruptedException e) {
            throw new RefusedException("cannot run kubectl (%s); put it on the PATH".formatted(e.getMessage()));
        }
    }

    /** Drops kubectl's log lines, which repeat the failure once for each retry. */
    private static String errorMessage(String errors) {
        return errors.lines()
                .filter(line -> !line.matches("[EWI]\\d{4} .*"))
                .collect(joining(" "))
                .replaceFirst("^error: ", "");
    }
}
