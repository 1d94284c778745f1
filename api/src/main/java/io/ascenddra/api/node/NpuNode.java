package io.ascenddra.api.node;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.ascenddra.api.Driver;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;

/** One node's NPUs. It has the Node's name, is owned by the Node, and is written by that node's plugin alone. */
@Group(Driver.NAME)
@Version(Driver.VERSION)
@JsonInclude(JsonInclude.Include.NON_NULL)
public final class NpuNode extends CustomResource<Void, NodeReport> {
    /**
     * An annotation that is present if Ascend Docker Runtime is the node's default container runtime. It is no field of
     * the status, because {@code helm upgrade} leaves the definition as it is, and an unknown field would be dropped.
     */
    public static final String VENDOR_RUNTIME = Driver.NAME + "/vendor-runtime-is-default";
}
