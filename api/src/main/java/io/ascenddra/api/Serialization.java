package io.ascenddra.api;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import io.fabric8.kubernetes.api.model.KubernetesResource;
import io.fabric8.kubernetes.api.model.Status;
import io.fabric8.kubernetes.api.model.resource.v1.AllocatedDeviceStatus;
import io.fabric8.kubernetes.api.model.resource.v1.OpaqueDeviceConfiguration;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.StringWriter;
import java.util.List;
import java.util.Map;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamWriteConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.annotation.JsonDeserialize;
import tools.jackson.databind.annotation.JsonSerialize;
import tools.jackson.databind.json.JsonMapper;

/** How every program reads Kubernetes objects, so that no valid object of any user makes a list or a watch fail. */
public final class Serialization {
    /** A free-form field has at most 10Ki, so it can be no deeper, and hold no longer a number, than this. */
    private static final int LIMIT = 11 << 10;

    private static final JsonFactory FACTORY = JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(LIMIT)
                    .maxNumberLength(LIMIT)
                    .build())
            .streamWriteConstraints(
                    StreamWriteConstraints.builder().maxNestingDepth(LIMIT).build())
            .build();

    private Serialization() {}

    public static KubernetesSerialization create() {
        return create(mapper());
    }

    public static KubernetesSerialization create(JsonMapper.Builder mapper) {
        return new KubernetesSerialization(mapper.build(), true);
    }

    /** For a program that watches few kinds. Loading the classes of all the others would take megabytes. */
    public static KubernetesSerialization createFor(List<Class<? extends KubernetesResource>> kinds) {
        KubernetesSerialization serialization = new KubernetesSerialization(mapper().build(), false);
        // A watch that has expired ends with a Status.
        serialization.registerKubernetesResource(Status.class);
        kinds.forEach(serialization::registerKubernetesResource);
        return serialization;
    }

    /** Go writes some empty lists as null, such as the requests of {@code devices: {}}. They are read as empty. */
    public static JsonMapper.Builder mapper() {
        JsonSetter.Value nullAsEmpty = JsonSetter.Value.forValueNulls(Nulls.AS_EMPTY);
        return JsonMapper.builder(FACTORY.copy())
                .withConfigOverride(List.class, override -> override.setNullHandling(nullAsEmpty))
                .withConfigOverride(Map.class, override -> override.setNullHandling(nullAsEmpty))
                .addMixIn(OpaqueDeviceConfiguration.class, FreeForm.class)
                .addMixIn(AllocatedDeviceStatus.class, FreeForm.class);
    }

    /**
     * A claim's free-form fields are kept as text. As a tree they can take thirty times the memory, and the client
     * library would take them for Kubernetes objects by their {@code kind}.
     */
    interface FreeForm {
        @JsonDeserialize(using = TextReader.class)
        void setParameters(Object parameters);

        @JsonDeserialize(using = TextReader.class)
        void setData(Object data);
    }

    @JsonSerialize(using = TextWriter.class)
    record JsonText(String text) {}

    static final class TextReader extends ValueDeserializer<Object> {
        @Override
        public Object deserialize(JsonParser parser, DeserializationContext context) {
            StringWriter text = new StringWriter();
            try (JsonGenerator out = FACTORY.createGenerator(ObjectWriteContext.empty(), text)) {
                out.copyCurrentStructure(parser);
            }
            return new JsonText(text.toString());
        }
    }

    static final class TextWriter extends ValueSerializer<JsonText> {
        @Override
        public void serialize(JsonText value, JsonGenerator out, SerializationContext context) {
            try (JsonParser parser = FACTORY.createParser(ObjectReadContext.empty(), value.text())) {
                parser.nextToken();
                out.copyCurrentStructure(parser);
            }
        }
    }
}
