package io.ascenddra.controller.plugins;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Maps;
import io.ascenddra.controller.MockCluster;
import io.ascenddra.controller.TestNode;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class NodeLabelerTest {
    @AutoClose
    private final MockCluster cluster = new MockCluster();

    @Test
    void aNodeWithoutAnNpuNodeLosesOnlyTheDriversLabelsEvenIfOthersCannotBeWritten() {
        List.of("a", "b", "c").forEach(name -> cluster.create("""
                apiVersion: v1
                kind: Node
                metadata: {name: %s, labels: {pool: x, npu.ascend-dra.io/model: 910B4, npu.ascend-dra.io/withhold-chip-1: rma}}
                """.formatted(name)));
        NodeLabeler labeler = new NodeLabeler(cluster.client, cluster.cache(TestNode.V1_37), cluster.skipped);
        cluster.fail("PATCH .*/nodes/[ac].*", 403);

        assertThatThrownBy(() -> labeler.reconcile(() -> {})).isInstanceOf(KubernetesClientException.class);

        // The mock server stores a merge patch's nulls, where a real one removes the key.
        assertThat(Maps.filterValues(
                        cluster.client.nodes().withName("b").get().getMetadata().getLabels(), Objects::nonNull))
                .isEqualTo(Map.of("pool", "x", "npu.ascend-dra.io/withhold-chip-1", "rma"));
    }
}
