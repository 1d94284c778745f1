package io.ascenddra.daemon;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.dsl.Informable;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts informers that keep no objects. Each caller keeps only the fields that it needs. */
public final class Informers {
    /** One object can have 1.5Mi of JSON and take ten times that once parsed, and a whole page is parsed at once. */
    public static final long PAGE = 20;

    private static final Logger LOG = LoggerFactory.getLogger(Informers.class);

    /** Its methods are called one at a time, and must neither block nor throw. The key is {@code namespace/name}. */
    public interface Listener<T> {
        void stored(String key, T object);

        /** Of the object, only the name, namespace, UID and last stored version are set. */
        void deleted(String key, T object);
    }

    private Informers() {}

    /** Calls {@code onChange} at every change. Returns after the first list. */
    public static <T extends HasMetadata> void start(Informable<T> source, Runnable onChange) {
        start(source, new Listener<>() {
            @Override
            public void stored(String key, T object) {
                onChange.run();
            }

            @Override
            public void deleted(String key, T object) {
                onChange.run();
            }
        });
    }

    /** Returns once the listener has had the first list. Running the result ends the watch. */
    public static <T extends HasMetadata> Runnable start(Informable<T> source, Listener<T> listener) {
        SharedIndexInformer<T> informer = source.withLimit(PAGE).runnableInformer(0);
        informer.removeNamespaceIndex().itemStore(new VersionStore<>(informer.getApiTypeClass(), listener));
        // By default an informer stops permanently on some errors, and its caches silently become stale.
        informer.exceptionHandler((started, e) -> {
            LOG.warn(
                    "watching {} failed, and will be retried: {}",
                    informer.getApiTypeClass().getSimpleName(),
                    e.toString());
            return true;
        });
        informer.run();
        return informer::stop;
    }
}
