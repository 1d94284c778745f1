package io.ascenddra.api;

/** The driver's name and API version, as they appear in Kubernetes objects. */
public final class Driver {
    public static final String NAME = "npu.ascend-dra.io";
    public static final String VERSION = "v1alpha1";
    public static final String API_VERSION = NAME + "/" + VERSION;

    private Driver() {}
}
