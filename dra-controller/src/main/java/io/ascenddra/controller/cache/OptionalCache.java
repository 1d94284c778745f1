package io.ascenddra.controller.cache;

import io.ascenddra.daemon.ControlLoop;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.Informable;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.stream.Stream;

/** The objects of a kind that the cluster may come to serve, or stop serving: by its release, its gates or an add-on. */
public final class OptionalCache<R> {
    private static final Duration PERIOD = Duration.ofMinutes(1);

    private final KubernetesClient client;
    private final Kind kind;
    private final Function<GenericKubernetesResource, Optional<R>> convert;
    private final SkippedObjects skipped;
    private final List<Runnable> listeners = new CopyOnWriteArrayList<>();
    private volatile ObjectCache<R> objects = new ObjectCache<>();
    private Optional<String> watched = Optional.empty();
    private Runnable endWatch = () -> {};

    /** {@code versions} are in order of preference. */
    public record Kind(String group, List<String> versions, String name, String plural, boolean namespaced) {}

    /** Returns after the first list. */
    public OptionalCache(
            KubernetesClient client,
            Kind kind,
            Function<GenericKubernetesResource, Optional<R>> convert,
            SkippedObjects skipped) {
        this.client = client;
        this.kind = kind;
        this.convert = convert;
        this.skipped = skipped;
        refresh();
        new ControlLoop(kind.plural()).start(PERIOD, this::refresh);
    }

    public void onChange(Runnable listener) {
        listeners.add(listener);
    }

    /** By {@code namespace/name}, or only by name for a kind that has no namespace. */
    public Map<String, R> asMap() {
        return objects.asMap();
    }

    /** For a caller that has seen a sign of the kind, and cannot wait for the next check. */
    public synchronized void refreshIfAbsent() {
        if (watched.isEmpty()) {
            refresh();
        }
    }

    private synchronized void refresh() {
        Optional<String> served =
                kind.versions().stream().filter(this::isServed).findFirst();
        if (served.equals(watched)) {
            return;
        }
        ObjectCache<R> next = new ObjectCache<>();
        Runnable endNext = served.map(version -> next.watch(source(version), convert, skipped))
                .orElse(() -> {});
        endWatch.run();
        endWatch = endNext;
        watched = served;
        objects = next;
        next.onChange(() -> listeners.forEach(Runnable::run));
        listeners.forEach(Runnable::run);
    }

    private boolean isServed(String version) {
        return Stream.ofNullable(client.getApiResources(kind.group() + "/" + version))
                .flatMap(list -> list.getResources().stream())
                .anyMatch(resource -> kind.plural().equals(resource.getName()));
    }

    private Informable<GenericKubernetesResource> source(String version) {
        var resources = client.genericKubernetesResources(new ResourceDefinitionContext.Builder()
                .withGroup(kind.group())
                .withVersion(version)
                .withKind(kind.name())
                .withPlural(kind.plural())
                .withNamespaced(kind.namespaced())
                .build());
        return kind.namespaced() ? resources.inAnyNamespace() : resources;
    }
}
