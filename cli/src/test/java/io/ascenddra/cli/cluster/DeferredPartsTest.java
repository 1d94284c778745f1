package io.ascenddra.cli.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.ascenddra.api.Serialization;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodStatus;
import io.fabric8.kubernetes.api.model.Volume;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.ValueDeserializerModifier;
import tools.jackson.databind.module.SimpleModule;

class DeferredPartsTest {
    private static final String POD = """
            {"metadata": {"name": "a", "labels": null}, "status": null,
             "spec": {"laterField": {"a": 1}, "initContainers": null, "containers": [null, {"name": "main",
               "resources": {"limits": {"cpu": 2, "memory": "1Gi"}}, "livenessProbe": {"httpGet": {"port": 80}}}]}}""";
    private static final String CLAIM = """
            {"spec": {"devices": {"requests": null, "config": [{"opaque": {"parameters": {"kind": "Pod", "spec": 1}}}]}}}""";

    @Test
    void objectsAreReadAsByTheOtherPrograms() {
        assertThat(Cluster.parse(POD, Pod.class))
                .isEqualTo(Serialization.create().unmarshal(POD, Pod.class));
        assertThat(Cluster.parse(CLAIM, ResourceClaim.class))
                .isEqualTo(Serialization.create().unmarshal(CLAIM, ResourceClaim.class));
    }

    @Test
    void onlyThePartsThatAnObjectHasGetADeserializer() {
        Set<Class<?>> built = new HashSet<>();
        SimpleModule recorder = new SimpleModule().setDeserializerModifier(new ValueDeserializerModifier() {
            @Override
            public ValueDeserializer<?> modifyDeserializer(
                    DeserializationConfig config, BeanDescription.Supplier bean, ValueDeserializer<?> deserializer) {
                built.add(bean.getBeanClass());
                return deserializer;
            }
        });

        DeferredParts.addTo(Serialization.mapper()).addModule(recorder).build().readValue(POD, Pod.class);

        assertThat(built).contains(Container.class).doesNotContain(Volume.class, PodStatus.class);
    }
}
