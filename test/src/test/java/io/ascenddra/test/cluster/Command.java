package io.ascenddra.test.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** The result of running a program. */
public record Command(List<String> line, int exitCode, String out, String err) {
    private static final Duration LIMIT = Duration.ofMinutes(10);

    /** Output goes through files, since a cluster's daemons would hold a pipe open for ever. */
    public static Command run(List<String> line, String input, Map<String, String> environment) {
        try {
            Path in = Files.writeString(Files.createTempFile("command", ".in"), input);
            Path out = Files.createTempFile("command", ".out");
            Path err = Files.createTempFile("command", ".err");
            try {
                ProcessBuilder builder = new ProcessBuilder(line)
                        .directory(Cluster.CHECKOUT.toFile())
                        .redirectInput(in.toFile())
                        .redirectOutput(out.toFile())
                        .redirectError(err.toFile());
                builder.environment().putAll(environment);
                Process process = builder.start();
                if (!process.waitFor(LIMIT.toSeconds(), TimeUnit.SECONDS)) {
                    process.destroyForcibly();
                    throw new AssertionError(line + " did not end within " + LIMIT);
                }
                return new Command(line, process.exitValue(), Files.readString(out), Files.readString(err));
            } finally {
                for (Path file : List.of(in, out, err)) {
                    Files.delete(file);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    /** Its output; fails the test unless it succeeded. */
    public String succeeded() {
        assertThat(exitCode).as("exit code of %s:%n%s%s", line, out, err).isZero();
        return out;
    }

    /** Its error output; fails the test if it succeeded. */
    public String failed() {
        assertThat(exitCode).as("exit code of %s:%n%s%s", line, out, err).isNotZero();
        return err;
    }
}
