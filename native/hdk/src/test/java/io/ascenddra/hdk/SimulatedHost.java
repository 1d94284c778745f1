package io.ascenddra.hdk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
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

    /** Starts a workload in a folder that the simulator treats as a container, and waits until it has the chip. */
    public Process startContainer(Path folder, int deviceNumber) throws IOException {
        Files.createFile(Files.createDirectories(folder.resolve("dev")).resolve("davinci" + deviceNumber));
        Files.createFile(folder.resolve(".ascend-sim-container"));
        Files.createSymbolicLink(
                Files.createDirectories(folder.resolve("var/lib")).resolve("ascend-sim"),
                root.resolve("var/lib/ascend-sim"));
        Files.copy(
                root.resolve("usr/local/Ascend/driver/lib64/driver/libascend_hal.so"),
                folder.resolve("libascend_hal.so"));
        ProcessBuilder burn = new ProcessBuilder(
                NATIVE.resolve("workload/bin/npu-burn").toString(), "--seconds", "0", "--alloc", "1Gi", "--hold");
        burn.environment().put("LD_LIBRARY_PATH", folder.toString());
        Process process = burn.start();
        assertThat(process.inputReader(UTF_8).readLine()).containsPattern("\"error\": ?0");
        return process;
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
