package io.ascenddra.api;

/** The names under which users and Kubernetes know the driver. */
public final class Driver {
    public static final String NAME = "npu.ascend-dra.io";
    public static final String VERSION = "v1alpha1";
    public static final String API_VERSION = NAME + "/" + VERSION;

    private Driver() {}
}
