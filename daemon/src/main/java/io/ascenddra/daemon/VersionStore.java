package io.ascenddra.daemon;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.informers.cache.Cache;
import io.fabric8.kubernetes.client.informers.cache.ItemStore;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An informer's store that passes each object on, and keeps only what the informer needs to notice a deletion. */
final class VersionStore<T extends HasMetadata> implements ItemStore<T> {
    private final Class<T> type;
    private final Informers.Listener<T> listener;
    private final Map<String, Identity> identities = new ConcurrentHashMap<>();

    private record Identity(@Nullable String namespace, String name, String uid, String version) {}

    VersionStore(Class<T> type, Informers.Listener<T> listener) {
        this.type = type;
        this.listener = listener;
    }

    @Override
    public String getKey(T object) {
        return Cache.metaNamespaceKeyFunc(object);
    }

    @Override
    public synchronized @Nullable T put(String key, T object) {
        ObjectMeta metadata = object.getMetadata();
        Identity identity = new Identity(
                metadata.getNamespace(), metadata.getName(), metadata.getUid(), metadata.getResourceVersion());
        Identity old = identities.put(key, identity);
        // After a new list, an object may have been replaced by another of the same name.
        if (old != null && !old.uid.equals(identity.uid)) {
            listener.deleted(key, stub(old));
        }
        if (!identity.equals(old)) {
            listener.stored(key, object);
        }
        return old == null ? null : stub(old);
    }

    @Override
    public synchronized @Nullable T remove(String key) {
        T old = get(key);
        if (old != null) {
            identities.remove(key);
            listener.deleted(key, old);
        }
        return old;
    }

    @Override
    public @Nullable T get(String key) {
        Identity identity = identities.get(key);
        return identity == null ? null : stub(identity);
    }

    @Override
    public Stream<String> keySet() {
        return identities.keySet().stream();
    }

    @Override
    public Stream<T> values() {
        return identities.values().stream().map(this::stub);
    }

    @Override
    public int size() {
        return identities.size();
    }

    @Override
    public boolean isFullState() {
        return false;
    }

    private T stub(Identity identity) {
        try {
            T object = type.getConstructor().newInstance();
            ObjectMeta metadata = new ObjectMeta();
            metadata.setNamespace(identity.namespace);
            metadata.setName(identity.name);
            metadata.setUid(identity.uid);
            metadata.setResourceVersion(identity.version);
            object.setMetadata(metadata);
            return object;
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(type + " has no public constructor without arguments", e);
        }
    }
}
