package io.ascenddra.controller.cluster;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.dsl.Informable;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts informers that report every change alike. */
public final class Watches {
    private static final Logger LOG = LoggerFactory.getLogger(Watches.class);

    public interface Listener<T> {
        void changed(T object, boolean gone);
    }

    private Watches() {}

    /** Returns once the first list is in the store. */
    public static <T extends HasMetadata> SharedIndexInformer<T> start(Informable<T> source, Listener<T> listener) {
        SharedIndexInformer<T> informer = source.runnableInformer(0);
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
