package io.ascenddra.cdi;

/** A host device node that the runtime creates in the container at {@code path}. */
public record DeviceNode(String path, String hostPath, int fileMode) {
    public DeviceNode {
        SpecValidation.requireAbsolute(path);
        SpecValidation.requireAbsolute(hostPath);
    }
}
