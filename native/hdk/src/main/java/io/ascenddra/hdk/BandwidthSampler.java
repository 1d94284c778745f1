package io.ascenddra.hdk;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/** Runs {@code ascend-dra-bandwidth}, which has its own copy of the library, and parses its output. */
record BandwidthSampler(Path program, Path libdcmi) {
    private static final int TIMEOUT_SECONDS = 60;
    private static final Pattern LINE =
            Pattern.compile("(?m)^bandwidth (\\d+:\\d+) (hccs|roce) (\\d{1,18}) (\\d{1,18})$");

    List<Links.Bandwidth> sample(Map<Integer, Address> addresses) {
        Map<String, Integer> chips = new LinkedHashMap<>();
        addresses.forEach((chip, at) -> chips.put(at.card() + ":" + at.device(), chip));
        List<String> command = new ArrayList<>(List.of(program.toString(), libdcmi.toString()));
        command.addAll(chips.keySet());
        return LINE.matcher(run(command))
                .results()
                .map(line -> new Links.Bandwidth(
                        Objects.requireNonNull(chips.get(line.group(1))),
                        Links.Kind.valueOf(line.group(2).toUpperCase(Locale.ROOT)),
                        Long.parseLong(line.group(3)),
                        Long.parseLong(line.group(4))))
                .toList();
    }

    /** The output is a few lines, which fit the pipe until the process has ended. */
    private String run(List<String> command) {
        try {
            Process process =
                    new ProcessBuilder(command).redirectErrorStream(true).start();
            try {
                if (!process.waitFor(TIMEOUT_SECONDS, TimeUnit.SECONDS)) {
                    throw failure("no answer in " + TIMEOUT_SECONDS + " s");
                }
                String output = new String(process.getInputStream().readAllBytes(), UTF_8);
                if (process.exitValue() != 0) {
                    throw failure(output.strip());
                }
                return output;
            } finally {
                process.destroyForcibly();
            }
        } catch (IOException e) {
            throw failure(e.toString());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw failure("interrupted");
        }
    }

    private static HdkException failure(String cause) {
        return new HdkException("cannot sample the links' bandwidth: " + cause);
    }
}
