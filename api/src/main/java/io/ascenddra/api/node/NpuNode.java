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
public final class NpuNode extends CustomResource<Void, NodeReport> {}
