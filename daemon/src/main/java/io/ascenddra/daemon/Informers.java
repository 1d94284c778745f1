package io.ascenddra.daemon;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.dsl.Informable;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.fabric8.kubernetes.client.informers.cache.BasicItemStore;
import io.fabric8.kubernetes.client.informers.cache.Cache;
import java.util.List;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts informers that report every change alike. */
public final class Informers {
    private static final Logger LOG = LoggerFactory.getLogger(Informers.class);

    /** A page of slices takes some 50 MB until it is trimmed. */
    private static final long PAGE = 50;

    public interface Listener<T> {
        void changed(T object, boolean gone);
    }

    private Informers() {}

    /** Returns once the first list is in the store. */
    public static <T extends HasMetadata> SharedIndexInformer<T> start(Informable<T> source, Listener<T> listener) {
        return start(source, object -> {}, listener);
    }

    /** {@code trim} gets each object before the store and the listener do, and may drop what need not be kept. */
    public static <T extends HasMetadata> SharedIndexInformer<T> start(
            Informable<T> source, Consumer<T> trim, Listener<T> listener) {
        SharedIndexInformer<T> informer = source.withLimit(PAGE).runnableInformer(0);
        informer.itemStore(new BasicItemStore<T>(Cache::metaNamespaceKeyFunc) {
            @Override
            public T put(String key, T object) {
                object.getMetadata().setManagedFields(List.of());
                trim.accept(object);
                return super.put(key, object);
            }
        });
        // By default an informer stops for good on some errors, and its store then goes stale without a sign.
        informer.exceptionHandler((started, e) -> {
            LOG.warn(
                    "watching {} failed, and will be tried again: {}",
                    informer.getApiTypeClass().getSimpleName(),
                    e.toString());
            return true;
        });
        informer.addEventHandler(new ResourceEventHandler<T>() {
            @Override
            public void onAdd(T object) {
                listener.changed(object, false);
            }

            @Override
            public void onUpdate(T before, T object) {
                listener.changed(object, false);
            }

            @Override
            public void onDelete(T object, boolean finalStateUnknown) {
                listener.changed(object, true);
            }
        });
        return informer.run();
    }
}
