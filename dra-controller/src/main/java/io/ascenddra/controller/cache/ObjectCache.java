package io.ascenddra.controller.cache;

import io.ascenddra.daemon.EventSpec;
import io.ascenddra.daemon.Informers;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.dsl.Informable;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Watches one kind of object, and keeps a small record of each. An object that cannot be converted is skipped. */
public final class ObjectCache<R> {
    private final Map<String, R> records = new ConcurrentHashMap<>();
    private final List<Listener<R>> listeners = new CopyOnWriteArrayList<>();

    /** Called on the watch's thread, with the cache's lock held. Null stands for no record. */
    public interface Listener<R> {
        void changed(@Nullable R before, @Nullable R after);
    }

    /** Returns after the first list. {@code convert} returns nothing for an object that is of no interest. Running the result ends the watch. */
    public <T extends HasMetadata> Runnable watch(
            Informable<T> source, Function<T, Optional<R>> convert, SkippedObjects skipped) {
        return Informers.start(source, new Informers.Listener<>() {
            @Override
            public void stored(String key, T object) {
                update(
                        key,
                        skipped.attempt(() -> EventSpec.reference(object), () -> convert.apply(object))
                                .orElse(null));
            }

            @Override
            public void deleted(String key, T object) {
                update(key, null);
            }
        });
    }

    public void addListener(Listener<R> listener) {
        listeners.add(listener);
    }

    public void onChange(Runnable listener) {
        addListener((before, after) -> listener.run());
    }

    /** The key is {@code namespace/name}, or only the name of an object that has no namespace. */
    public Optional<R> get(String key) {
        return Optional.ofNullable(records.get(key));
    }

    /** A live view, by key. */
    public Map<String, R> asMap() {
        return Collections.unmodifiableMap(records);
    }

    public Collection<R> values() {
        return asMap().values();
    }

    /** No record changes, and no listener runs, during the read. */
    synchronized <V> V atomically(Supplier<V> read) {
        return read.get();
    }

    private synchronized void update(String key, @Nullable R after) {
        R before = after == null ? records.remove(key) : records.put(key, after);
        if (!Objects.equals(before, after)) {
            listeners.forEach(listener -> listener.changed(before, after));
        }
    }
}
