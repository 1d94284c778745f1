package io.ascenddra.api;

import io.fabric8.kubernetes.api.model.resource.v1.AllocatedDeviceStatus;
import io.fabric8.kubernetes.api.model.resource.v1.OpaqueDeviceConfiguration;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import tools.jackson.core.JsonParser;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.annotation.JsonDeserialize;
import tools.jackson.databind.json.JsonMapper;

/**
 * Reads the free-form parts of claims, of any driver, as plain JSON. The client library would take them for Kubernetes
 * objects by their {@code kind}, and one user's odd parameters would then fail the list of every claim in the cluster.
 */
public final class Serialization {
    /** Such a part has at most 10Ki, so it can be no deeper, and hold no longer a number, than this. */
    private static final int LIMIT = 11 << 10;

    private Serialization() {}

    public static KubernetesSerialization create() {
        JsonFactory factory = JsonFactory.builder()
                .streamReadConstraints(StreamReadConstraints.builder()
                        .maxNestingDepth(LIMIT)
                        .maxNumberLength(LIMIT)
                        .build())
                .build();
        JsonMapper mapper = JsonMapper.builder(factory)
                .addMixIn(OpaqueDeviceConfiguration.class, FreeForm.class)
                .addMixIn(AllocatedDeviceStatus.class, FreeForm.class)
                .build();
        return new KubernetesSerialization(mapper, true);
    }

    interface FreeForm {
        @JsonDeserialize(using = PlainJson.class)
        void setParameters(Object parameters);

        @JsonDeserialize(using = PlainJson.class)
        void setData(Object data);
    }

    static final class PlainJson extends ValueDeserializer<Object> {
        @Override
        public Object deserialize(JsonParser parser, DeserializationContext context) {
            return context.readTree(parser);
        }
    }
}
