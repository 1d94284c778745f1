package io.ascenddra.cdi;

import java.util.List;

/** A bind mount. */
public record Mount(String hostPath, String containerPath, List<String> options) {
    public Mount {
        SpecValidation.requireAbsolute(hostPath);
        SpecValidation.requireAbsolute(containerPath);
    }

    public static Mount readOnly(String hostPath, String containerPath) {
        return new Mount(hostPath, containerPath, List.of("bind", "ro", "nosuid", "nodev"));
    }

    public static Mount writable(String hostPath, String containerPath) {
        return new Mount(hostPath, containerPath, List.of("bind", "rw", "nosuid", "nodev"));
    }
}
