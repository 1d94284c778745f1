package io.ascenddra.controller.slices;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.resource.v1.ResourceSlice;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.server.mock.EnableKubernetesMockClient;
import io.fabric8.kubernetes.client.server.mock.KubernetesMockServer;
import io.fabric8.mockwebserver.http.RecordedRequest;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

@EnableKubernetesMockClient(crud = true, https = false)
class SlicePublisherTest {
    KubernetesMockServer server;
    KubernetesClient client;

    @Test
    void aSliceIsDeletedOnlyAtTheVersionThatThisLeaderKnows() throws InterruptedException {
        ResourceSlice slice = client.getKubernetesSerialization().unmarshal("""
                apiVersion: resource.k8s.io/v1
                kind: ResourceSlice
                metadata: {name: slice}
                spec: {driver: npu.ascend-dra.io, nodeName: n1, pool: {name: n1, generation: 1, resourceSliceCount: 1}}
                """, ResourceSlice.class);
        SlicePublisher publisher = SlicePublisher.start(client, () -> {});
        assertThat(publisher.publish(List.of("n1"), node -> List.of(slice), () -> {}))
                .isEmpty();
        String version = client.resource(slice).get().getMetadata().getResourceVersion();

        assertThat(publisher.publish(List.of("n1"), node -> List.of(), () -> {}))
                .isEmpty();

        RecordedRequest deletion = server.getLastRequest();
        assertThat(deletion.getMethod()).isEqualTo("DELETE");
        assertThat(JsonMapper.shared()
                        .readTree(deletion.getUtf8Body())
                        .at("/preconditions/resourceVersion")
                        .asString(""))
                .isEqualTo(version);
    }
}
