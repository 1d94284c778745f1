package io.ascenddra.cli.cluster;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ascenddra.cli.FakeCluster;
import org.junit.jupiter.api.Test;

class ClusterTest {
    private final FakeCluster kubectl = new FakeCluster().forbid("npunodes");

    @Test
    void aClusterWithoutTheDriversApiGroupIsReportedAsNotInstalled() {
        kubectl.page("/apis", "{\"groups\": [{\"name\": \"apps\"}]}");
        assertThatThrownBy(new Cluster(kubectl)::npuNodes).hasMessageContaining("ascend-dra is not installed");
    }

    @Test
    void anyOtherFailureKeepsKubectlsMessage() {
        assertThatThrownBy(new Cluster(kubectl)::npuNodes).hasMessage("npunodes is forbidden");
        kubectl.page("/apis", "{\"groups\": [{\"name\": \"npu.ascend-dra.io\"}]}");
        assertThatThrownBy(new Cluster(kubectl)::npuNodes).hasMessage("npunodes is forbidden");
    }
}
