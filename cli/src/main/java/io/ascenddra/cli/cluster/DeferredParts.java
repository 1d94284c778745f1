package io.ascenddra.cli.cluster;

import io.fabric8.kubernetes.api.builder.Editable;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.cfg.MapperConfig;
import tools.jackson.databind.introspect.Annotated;
import tools.jackson.databind.introspect.AnnotatedMethod;
import tools.jackson.databind.introspect.NopAnnotationIntrospector;
import tools.jackson.databind.json.JsonMapper;

/**
 * Builds the deserializer of a part of a Kubernetes object only when an object has that part. Jackson would inspect every
 * class that a kind can contain, which for a Pod is over a hundred, before it reads the first byte.
 */
final class DeferredParts extends NopAnnotationIntrospector {
    private DeferredParts() {}

    /** An annotation that names a deserializer has priority. */
    static JsonMapper.Builder addTo(JsonMapper.Builder mapper) {
        return mapper.annotationIntrospector(pair(mapper.annotationIntrospector(), new DeferredParts()));
    }

    @Override
    public @Nullable Object findDeserializer(MapperConfig<?> config, Annotated member) {
        return member instanceof AnnotatedMethod setter && isModelSetter(setter)
                ? deferred(setter.getParameterType(0))
                : null;
    }

    @Override
    public @Nullable Object findContentDeserializer(MapperConfig<?> config, Annotated member) {
        return member instanceof AnnotatedMethod setter && isModelSetter(setter)
                ? deferred(setter.getParameterType(0).getContentType())
                : null;
    }

    private static boolean isModelSetter(AnnotatedMethod method) {
        return method.getParameterCount() == 1 && Editable.class.isAssignableFrom(method.getDeclaringClass());
    }

    /** fabric8's generated classes are the editable ones. */
    private static @Nullable Deferred deferred(@Nullable JavaType type) {
        return type != null && type.isTypeOrSubTypeOf(Editable.class) ? new Deferred(type) : null;
    }

    private static final class Deferred extends ValueDeserializer<Object> {
        private final JavaType type;

        Deferred(JavaType type) {
            this.type = type;
        }

        @Override
        public Object deserialize(JsonParser parser, DeserializationContext context) {
            return context.readValue(parser, type);
        }
    }
}
