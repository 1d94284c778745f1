package io.ascenddra.hdk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A folder that looks like a host with Ascend chips. */
public record SimulatedHost(Path root) {
    public static final Path NATIVE = Path.of(System.getProperty("native.dir"));

    public static SimulatedHost install(Path root, String chips, String... options) {
        SimulatedHost host = new SimulatedHost(root);
        host.run("install --chips " + chips + " " + String.join(" ", options));
        return host;
    }

    public Hdk open() {
        return Hdk.open(
                NATIVE.resolve("lib/libascend_dra_hdk.so"),
                root.resolve("usr/local/Ascend/driver/lib64/driver/libdcmi.so"));
    }

    /** Runs a command of {@code ascend-sim}, and returns what it printed. */
    public String run(String command) {
        List<String> line = new ArrayList<>(
                List.of(NATIVE.resolve("simulator/bin/ascend-sim").toString()));
        line.addAll(List.of(command.strip().split(" ")));
        line.addAll(List.of("--root", root.toString()));
        try {
            Process process = new ProcessBuilder(line).redirectErrorStream(true).start();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            assertThat(process.waitFor()).as("%s: %s", line, output).isZero();
            return output;
        } catch (IOException | InterruptedException e) {
            throw new AssertionError(e);
        }
    }
}
