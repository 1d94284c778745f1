package io.ascenddra.controller.publish;

import io.ascenddra.api.Driver;
import io.ascenddra.controller.cluster.Watches;
import io.ascenddra.service.Wakeup;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSlice;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.List;
import java.util.Set;

/** Makes the API server's slices of a node equal to the wanted ones, with as few writes as it can. */
public final class SlicePublisher {
    private final KubernetesClient client;
    private final KnownSlices known;

    private SlicePublisher(KubernetesClient client, KnownSlices known) {
        this.client = client;
        this.known = known;
    }

    public static SlicePublisher start(KubernetesClient client, Wakeup wakeup) {
        KnownSlices known = new KnownSlices();
        Watches.start(client.resources(ResourceSlice.class).withField("spec.driver", Driver.NAME), (slice, gone) -> {
                    if (known.seen(slice, gone)) {
                        wakeup.signal();
                    }
                })
                .getStore()
                .list()
                .forEach(slice -> known.seen(slice, false));
        return new SlicePublisher(client, known);
    }

    public List<ResourceSlice> slices() {
        return nodes().stream().flatMap(node -> known.of(node).stream()).toList();
    }

    /** The nodes that have slices. */
    public Set<String> nodes() {
        return known.nodes();
    }

    /** The nodes whose slices someone else has changed or deleted since the last call, as a starting kubelet does. */
    public Set<String> takeDisturbedNodes() {
        return known.takeDisturbedNodes();
    }

    public void publish(String node, List<ResourceSlice> wanted) {
        SliceChanges changes = SliceChanges.between(known.of(node), wanted);
        for (ResourceSlice slice : changes.deletions()) {
            client.resource(slice).delete();
            known.deleted(slice);
        }
        for (ResourceSlice slice : changes.writes()) {
            boolean isNew = slice.getMetadata().getResourceVersion() == null;
            known.wrote(
                    isNew
                            ? client.resource(slice).create()
                            : client.resource(slice).update());
        }
    }
}
