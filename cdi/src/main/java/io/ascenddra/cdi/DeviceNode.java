package io.ascenddra.cdi;

/** A device node of the host, made again in the container at {@code path}. */
public record DeviceNode(String path, String hostPath, int fileMode) {
    public DeviceNode {
        SpecValidation.requireAbsolute(path);
        SpecValidation.requireAbsolute(hostPath);
    }
}
