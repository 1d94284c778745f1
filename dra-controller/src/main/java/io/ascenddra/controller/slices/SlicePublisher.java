package io.ascenddra.controller.slices;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.ascenddra.api.Driver;
import io.ascenddra.controller.metrics.ControllerMetrics;
import io.ascenddra.daemon.Informers;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSlice;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSliceSpecBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes the API server's slices of a node equal to the wanted ones, with as few writes as it can. */
public final class SlicePublisher {
    private static final Logger LOG = LoggerFactory.getLogger(SlicePublisher.class);
    private static final int WRITERS = 4;

    private final KubernetesClient client;
    private final KnownSlices known = new KnownSlices();
    private final SliceOwner owner;
    private final ExecutorService writers = Executors.newFixedThreadPool(WRITERS);

    private SlicePublisher(KubernetesClient client) {
        this.client = client;
        owner = new SliceOwner(client);
    }

    /** {@code onChange} is called when someone else changes a slice. Returns after the first list. */
    public static SlicePublisher start(KubernetesClient client, Runnable onChange) {
        SlicePublisher publisher = new SlicePublisher(client);
        Informers.start(
                client.resources(ResourceSlice.class).withField("spec.driver", Driver.NAME),
                new Informers.Listener<>() {
                    /** By slice. A deleted slice arrives without its spec. */
                    private final Map<String, String> nodes = new HashMap<>();

                    @Override
                    public void stored(String key, ResourceSlice slice) {
                        nodes.put(key, slice.getSpec().getNodeName());
                        note(slice, false);
                    }

                    @Override
                    public void deleted(String key, ResourceSlice slice) {
                        slice.setSpec(new ResourceSliceSpecBuilder()
                                .withNodeName(nodes.remove(key))
                                .build());
                        note(slice, true);
                    }

                    private void note(ResourceSlice slice, boolean gone) {
                        if (publisher.known.seen(slice, gone)) {
                            onChange.run();
                        }
                    }
                });
        return publisher;
    }

    /** By node: the chips that its slices do not show as closed to shares. */
    public Map<String, Set<Integer>> chipsThatMayBeOpen() {
        return nodes().stream()
                .collect(toMap(
                        node -> node,
                        node -> known.of(node).stream()
                                .flatMap(slice -> slice.mayBeOpen().stream())
                                .collect(toSet())));
    }

    /** The nodes that have slices. */
    public Set<String> nodes() {
        return known.nodes();
    }

    /** The nodes whose slices someone else has changed or deleted since the last call, as a starting kubelet does. */
    public Set<String> takeChangedNodes() {
        return known.takeChangedNodes();
    }

    /** Returns why it failed, by node. Slices are built only as they are written, so few exist at once. */
    Map<String, RuntimeException> publish(
            Collection<String> nodes, Function<String, List<ResourceSlice>> wanted, Runnable onProgress) {
        Map<String, RuntimeException> failures = new ConcurrentHashMap<>();
        List<CompletableFuture<Void>> writes = nodes.stream()
                .map(node -> CompletableFuture.runAsync(
                        () -> {
                            try {
                                publish(node, wanted.apply(node));
                            } catch (RuntimeException e) {
                                LOG.warn(
                                        "cannot publish the ResourceSlices of node {}, and will try again: {}",
                                        node,
                                        e.toString());
                                ControllerMetrics.PUBLISH_FAILURES.inc();
                                failures.put(node, e);
                            }
                            onProgress.run();
                        },
                        writers))
                .toList();
        writes.forEach(CompletableFuture::join);
        return failures;
    }

    SliceChanges changes(String node, List<ResourceSlice> wanted) {
        wanted.forEach(slice -> slice.getMetadata().setOwnerReferences(owner.owners()));
        return SliceChanges.between(known.of(node), wanted);
    }

    private void publish(String node, List<ResourceSlice> wanted) {
        SliceChanges changes = changes(node, wanted);
        long started = System.nanoTime();
        for (StoredSlice slice : changes.deletions()) {
            // With the version, a former leader's request that arrives late cannot delete its successor's slice.
            client.resources(ResourceSlice.class)
                    .withName(slice.name())
                    .lockResourceVersion(Long.toString(slice.version()))
                    .delete();
            known.deleted(slice);
        }
        for (ResourceSlice slice : changes.writes()) {
            boolean isNew = slice.getMetadata().getResourceVersion() == null;
            known.wrote(
                    isNew
                            ? client.resource(slice).create()
                            : client.resource(slice).update());
        }
        ControllerMetrics.PUBLISH_DURATION.observe((System.nanoTime() - started) / 1e9);
    }
}
