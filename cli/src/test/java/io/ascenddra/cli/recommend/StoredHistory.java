package io.ascenddra.cli.recommend;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntToDoubleFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A real Prometheus on loopback, with series that have a sample in the middle of each minute. */
final class StoredHistory implements AutoCloseable {
    static final Instant START = Instant.parse("2026-03-01T00:00:00Z");

    /** Two threads log these lines, in either order. */
    private static final Pattern READY =
            Pattern.compile("(?s)^(?=.*Server is ready).*?Listening on\" address=(127\\.0\\.0\\.1:\\d+)\\s");

    private final Map<String, StringBuilder> families = new TreeMap<>();
    private Process server;

    /** From the first minute after {@link #START} to before the second. */
    void add(String metric, String labels, int from, int to, IntToDoubleFunction value) {
        StringBuilder lines = families.computeIfAbsent(metric, unused -> new StringBuilder());
        for (int minute = from; minute < to; minute++) {
            lines.append("ascend_dra_" + metric + "{" + labels.replace('\'', '"') + "} " + value.applyAsDouble(minute)
                    + " " + (START.getEpochSecond() + 60L * minute + 30) + "\n");
        }
    }

    /** Returns its URL. */
    String serve(Path folder) throws IOException, InterruptedException {
        Path samples = Files.writeString(folder.resolve("samples"), String.join("", families.values()) + "# EOF\n");
        Path log = folder.resolve("log");
        String data = folder.resolve("data").toString();
        int exitCode = start(
                        log,
                        "promtool",
                        "tsdb",
                        "create-blocks-from",
                        "openmetrics",
                        "--max-block-duration=200h",
                        samples.toString(),
                        data)
                .waitFor();
        assertThat(exitCode).as(Files.readString(log)).isZero();
        server = start(
                log,
                "prometheus",
                "--config.file=" + Files.createFile(folder.resolve("empty.yaml")),
                "--storage.tsdb.path=" + data,
                "--web.listen-address=127.0.0.1:0");
        Matcher ready =
                await().atMost(Duration.ofMinutes(1)).until(() -> READY.matcher(Files.readString(log)), Matcher::find);
        return "http://" + ready.group(1);
    }

    private static Process start(Path log, String... command) throws IOException {
        return new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
    }

    @Override
    public void close() {
        if (server != null) {
            server.destroyForcibly().onExit().join();
        }
    }
}
