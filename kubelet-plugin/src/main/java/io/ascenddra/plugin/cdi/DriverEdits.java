package io.ascenddra.plugin.cdi;

import io.ascenddra.api.RefusedException;
import io.ascenddra.api.catalog.Model;
import io.ascenddra.api.node.Chip;
import io.ascenddra.api.settings.Settings;
import io.ascenddra.cdi.DeviceNode;
import io.ascenddra.cdi.Edits;
import io.ascenddra.cdi.Mount;
import io.ascenddra.plugin.hardware.Hardware;
import io.ascenddra.plugin.host.DriverFiles;
import io.ascenddra.plugin.host.HostRoot;
import io.ascenddra.plugin.ledger.RequestEdits;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The host driver's device nodes, libraries and tools that a container needs if its image has only CANN. */
public final class DriverEdits {
    /** The mode applies only to the container's copy of a device node, so host users gain no access. */
    private static final int ANY_USER = 0666;

    private static final List<String> CONTROL_NODES =
            List.of("/dev/davinci_manager", "/dev/devmm_svm", "/dev/hisi_hdc", "/dev/dvpp_cmdlist");
    /** The loader's default search paths: the first on Debian and Ubuntu, the second on openEuler. */
    private static final List<String> LIBRARY_FOLDERS = List.of("/usr/lib/", "/usr/lib64/");
    /** A driver's private copy of one of these must not replace the image's. */
    private static final Pattern SYSTEM_LIBRARY =
            Pattern.compile("lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+|z|ssl|crypto)\\.so.*");

    private final HostRoot host;
    private final String folder;
    private final List<Model> models;
    private final Edits common;

    public DriverEdits(Hardware hardware, List<Settings.ExtraMount> extraMounts) {
        DriverFiles driver = hardware.driver();
        models = hardware.chips().stream()
                .map(Chip::model)
                .distinct()
                .map(hardware.catalog()::model)
                .toList();
        host = driver.host();
        folder = driver.folder();
        List<Mount> mounts = new ArrayList<>();
        Stream.of(
                        folder + "/lib64",
                        folder + "/include",
                        folder + "/version.info",
                        DriverFiles.INSTALL_INFO,
                        "/usr/local/dcmi",
                        "/var/queue_schedule")
                .forEach(path -> mount(host, path, path).ifPresent(mounts::add));
        mounts.addAll(program(host, "/usr/local/bin/npu-smi", "/usr/local/sbin/npu-smi", folder + "/tools/npu-smi"));
        for (String library : driver.libraries()) {
            String name = Path.of(library).getFileName().toString();
            if (!SYSTEM_LIBRARY.matcher(name).matches()) {
                LIBRARY_FOLDERS.forEach(
                        target -> mount(host, library, target + name).ifPresent(mounts::add));
            }
        }
        extraMounts.forEach(extra -> mounts.add(
                extra.writable()
                        ? Mount.writable(extra.hostPath(), extra.containerPath())
                        : Mount.readOnly(extra.hostPath(), extra.containerPath())));
        List<DeviceNode> nodes = Stream.concat(
                        CONTROL_NODES.stream(),
                        models.stream()
                                .flatMap(model -> model.deviceFolders().stream())
                                .distinct()
                                .flatMap(path -> matching(path + "/*")))
                .flatMap(path ->
                        host.find(path).map(found -> new DeviceNode(path, host.forRuntime(found), ANY_USER)).stream())
                .toList();
        // If Ascend Docker Runtime is also installed, it would add the chips that an image names in this variable.
        common = new Edits(List.of("ASCEND_VISIBLE_DEVICES=void"), nodes, List.copyOf(mounts));
    }

    /** The edits that every device needs. They are identical for all claims, so a container can use several claims. */
    Edits common() {
        return common;
    }

    DeviceNode chip(Chip chip) {
        String path = "/dev/davinci" + chip.nodeNumber();
        return node(path, path);
    }

    /** The files that the node's models need. Resolved at each prepare, because some are written after the driver is installed. */
    List<Mount> modelFiles() {
        return models.stream()
                .flatMap(model -> model.hostFiles().stream())
                .distinct()
                .map(path -> path.startsWith(DriverFiles.DEFAULT_FOLDER + "/")
                        ? folder + path.substring(DriverFiles.DEFAULT_FOLDER.length())
                        : path)
                .flatMap(this::matching)
                .flatMap(path -> placesOf(path).flatMap(place -> mount(host, path, place).stream()))
                .toList();
    }

    /** A library goes to each default search path, because the image's distribution may not be the host's. */
    private static Stream<String> placesOf(String path) {
        String name = path.substring(path.lastIndexOf('/') + 1);
        return name.contains(".so") && LIBRARY_FOLDERS.stream().anyMatch(parent -> path.equals(parent + name))
                ? LIBRARY_FOLDERS.stream().map(parent -> parent + name)
                : Stream.of(path);
    }

    /** A final {@code *} stands for any ending of the last name. */
    private Stream<String> matching(String pattern) {
        if (!pattern.endsWith("*")) {
            return Stream.of(pattern);
        }
        String parent = pattern.substring(0, pattern.lastIndexOf('/') + 1);
        return host.list(parent).stream()
                .map(name -> parent + name)
                .filter(path -> path.startsWith(pattern.substring(0, pattern.length() - 1)));
    }

    /** CANN opens only {@code /dev/davinciN}, so the vNPU's node gets that name in the container. */
    DeviceNode vnpu(int id) {
        return node("/dev/vdavinci" + id, "/dev/davinci" + id);
    }

    /**
     * The mounts for multi-node jobs. Resolved at each prepare, because the network is often configured after the
     * driver.
     */
    List<Mount> network(boolean podHasConfig) {
        return Stream.concat(
                        mount(host, RequestEdits.NETWORK_CONFIG, RequestEdits.NETWORK_CONFIG)
                                .filter(config -> !podHasConfig)
                                .stream(),
                        program(host, folder + "/tools/hccn_tool").stream())
                .toList();
    }

    private DeviceNode node(String onHost, String inContainer) {
        Path found = host.find(onHost)
                .orElseThrow(
                        () -> new RefusedException("the host has no " + onHost + "; try npu-smi info on the node"));
        return new DeviceNode(inContainer, host.forRuntime(found), ANY_USER);
    }

    /**
     * Mounts a program at each path where the host has it, and in /usr/bin. Other paths are skipped: in a pod that
     * mounts the host's /usr/local, the runtime would create the mount point on the host.
     */
    private static List<Mount> program(HostRoot host, String... places) {
        String onPath = "/usr/bin/" + Path.of(places[0]).getFileName();
        return Stream.concat(
                        Stream.of(places).flatMap(place -> mount(host, place, place).stream()),
                        Stream.of(places)
                                .flatMap(place -> mount(host, place, onPath).stream())
                                .limit(1))
                .toList();
    }

    private static Optional<Mount> mount(HostRoot host, String onHost, String inContainer) {
        return host.find(onHost).map(found -> Mount.readOnly(host.forRuntime(found), inContainer));
    }
}
