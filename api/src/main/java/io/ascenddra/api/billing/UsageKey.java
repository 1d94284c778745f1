package io.ascenddra.api.billing;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import io.ascenddra.api.usage.BillingKey;
import java.util.Map;

/**
 * What usage is summed by.
 *
 * @param labels the pod's and the namespace's labels that the settings name
 * @param broken whether the chip was broken, which makes the time free
 */
@JsonFormat(shape = JsonFormat.Shape.ARRAY)
@JsonPropertyOrder({"namespace", "deviceClass", "model", "policy", "labels", "broken"})
public record UsageKey(
        String namespace, String deviceClass, String model, String policy, Map<String, String> labels, boolean broken) {
    public UsageKey {
        labels = Map.copyOf(labels);
    }

    public BillingKey billingKey() {
        return new BillingKey(namespace, deviceClass, model, policy);
    }
}
