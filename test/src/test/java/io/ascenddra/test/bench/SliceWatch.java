package io.ascenddra.test.bench;

import io.ascenddra.test.cluster.Cluster;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSlice;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.time.Duration;

/** Times how soon a node's slice shows a change. */
final class SliceWatch implements AutoCloseable {
    private final SharedIndexInformer<ResourceSlice> slices;

    SliceWatch(Cluster cluster, String node) {
        slices = cluster.client()
                .resources(ResourceSlice.class)
                .withField("spec.nodeName", node)
                .inform();
    }

    void await(String device, boolean withheld) {
        Cluster.eventually()
                .pollInterval(Duration.ofMillis(5))
                .until(() -> slices.getStore().list().stream()
                        .flatMap(slice -> slice.getSpec().getDevices().stream())
                        .anyMatch(found -> found.getName().equals(device) && Cluster.isWithheld(found) == withheld));
    }

    @Override
    public void close() {
        slices.close();
    }
}
