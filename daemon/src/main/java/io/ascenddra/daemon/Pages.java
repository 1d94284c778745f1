package io.ascenddra.daemon;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.KubernetesResourceList;
import io.fabric8.kubernetes.api.model.ListOptions;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.client.dsl.Listable;
import java.util.function.Consumer;

/** Lists objects a page at a time, so that a long list is never in memory as a whole. */
public final class Pages {
    private Pages() {}

    /** All pages come from one consistent snapshot. */
    public static <T extends HasMetadata> void forEach(
            Listable<? extends KubernetesResourceList<T>> source, long pageSize, Consumer<T> action) {
        ListOptions page = new ListOptionsBuilder().withLimit(pageSize).build();
        do {
            KubernetesResourceList<T> list = source.list(page);
            list.getItems().forEach(action);
            page.setContinue(requireNonNullElse(list.getMetadata().getContinue(), ""));
        } while (!page.getContinue().isEmpty());
    }
}
