package io.ascenddra.controller.slices;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.ascenddra.api.Driver;
import io.ascenddra.controller.metrics.ControllerMetrics;
import io.ascenddra.daemon.ControlLoop;
import io.ascenddra.daemon.Informers;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSlice;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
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
    private final SliceOwner installation;
    private final ExecutorService writers = Executors.newFixedThreadPool(WRITERS);

    private SlicePublisher(KubernetesClient client) {
        this.client = client;
        installation = new SliceOwner(client);
    }

    public static SlicePublisher start(KubernetesClient client, ControlLoop wakeup) {
        SlicePublisher publisher = new SlicePublisher(client);
        Informers.Listener<ResourceSlice> note = (slice, gone) -> {
            if (publisher.known.seen(slice, gone)) {
                wakeup.signal();
            }
        };
        Informers.start(
                client.resources(ResourceSlice.class).withField("spec.driver", Driver.NAME),
                slice -> {
                    note.changed(slice, false);
                    slice.getSpec().setDevices(List.of());
                    slice.getSpec().setSharedCounters(List.of());
                },
                (slice, gone) -> {
                    if (gone) {
                        note.changed(slice, true);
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
    public Set<String> takeDisturbedNodes() {
        return known.takeDisturbedNodes();
    }

    /** Returns the nodes for which it failed. Slices are built only as they are written, so few exist at once. */
    public Set<String> publish(Collection<String> nodes, Function<String, List<ResourceSlice>> wanted) {
        List<CompletableFuture<Optional<String>>> failures = nodes.stream()
                .map(node -> CompletableFuture.supplyAsync(() -> tryPublish(node, wanted.apply(node)), writers))
                .toList();
        return failures.stream().flatMap(failure -> failure.join().stream()).collect(toSet());
    }

    private Optional<String> tryPublish(String node, List<ResourceSlice> wanted) {
        wanted.forEach(slice -> slice.getMetadata().setOwnerReferences(installation.owners()));
        SliceChanges changes = SliceChanges.between(known.of(node), wanted);
        long started = System.nanoTime();
        try {
            for (StoredSlice slice : changes.deletions()) {
                client.resources(ResourceSlice.class).withName(slice.name()).delete();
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
            return Optional.empty();
        } catch (KubernetesClientException e) {
            LOG.warn("cannot publish the offers of node {}, and will try again: {}", node, e.getMessage());
            ControllerMetrics.PUBLISH_FAILURES.inc();
            return Optional.of(node);
        }
    }
}
