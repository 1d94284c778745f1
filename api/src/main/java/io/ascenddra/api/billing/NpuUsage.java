package io.ascenddra.api.billing;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import io.ascenddra.api.Driver;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Plural;
import io.fabric8.kubernetes.model.annotation.Version;
import org.jspecify.annotations.Nullable;

/** The stored form of a {@link BillingRecord}. It has no owner and no namespace, so that it outlives both. */
@Group(Driver.NAME)
@Version(Driver.VERSION)
@Plural("npuusages")
@JsonInclude(JsonInclude.Include.NON_NULL)
public final class NpuUsage extends CustomResource<NpuUsage.Spec, Void> {
    /**
     * The content.
     *
     * @param node the node whose plugin may write it; null in the records of the controller and the CLI
     * @param data the record as JSON, compressed with gzip and encoded in base64
     */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    @JsonIgnoreProperties(ignoreUnknown = true)
    public record Spec(int format, @Nullable String node, String data) {}
}
