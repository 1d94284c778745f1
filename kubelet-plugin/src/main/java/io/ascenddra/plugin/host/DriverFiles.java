package io.ascenddra.plugin.host;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The Ascend driver's installation on the host.
 *
 * @param folder usually {@code /usr/local/Ascend/driver}
 * @param libdcmi the path in the plugin's container
 */
public record DriverFiles(HostRoot host, String folder, Path libdcmi) {
    public static final String INSTALL_INFO = "/etc/ascend_install.info";
    public static final String DEFAULT_FOLDER = "/usr/local/Ascend/driver";

    /** Empty if the host has no {@code libdcmi.so}. */
    public static Optional<DriverFiles> find(HostRoot host, Path driverDir) {
        String folder = driverDir.toString();
        return host.find(folder + "/lib64/driver/libdcmi.so")
                .or(() -> host.find("/usr/local/dcmi/libdcmi.so"))
                .map(libdcmi -> new DriverFiles(host, folder, host.local(libdcmi)));
    }

    /** The paths of the libraries that CANN and {@code npu-smi} load from the driver. */
    public List<String> libraries() {
        return Stream.of(folder + "/lib64/common", folder + "/lib64/driver")
                .flatMap(parent -> host.list(parent).stream()
                        .filter(name -> name.matches("lib.+\\.so(\\.[0-9.]+)?"))
                        .map(name -> parent + "/" + name))
                .toList();
    }
}
