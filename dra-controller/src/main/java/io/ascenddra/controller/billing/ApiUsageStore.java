package io.ascenddra.controller.billing;

import io.ascenddra.api.billing.BillingFormat;
import io.ascenddra.api.billing.BillingRecord;
import io.ascenddra.api.billing.NpuUsage;
import io.ascenddra.controller.cache.SkippedObjects;
import io.ascenddra.daemon.EventSpec;
import io.ascenddra.daemon.Pages;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.Resource;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** The NpuUsage objects in the API server. Nothing is cached, since the controller reads each about once. */
record ApiUsageStore(KubernetesClient client, SkippedObjects skipped, Runnable onProgress) implements UsageStore {
    private static final long PAGE = 20;

    @Override
    public <T extends BillingRecord> Optional<Stored<T>> find(Class<T> type, T initial) {
        NpuUsage found =
                client.resources(NpuUsage.class).withName(initial.name()).get();
        return found == null ? Optional.of(Stored.absent(initial)) : read(found, type);
    }

    @Override
    public <T extends BillingRecord> void forEach(Class<T> type, List<String> selectors, Consumer<Stored<T>> action) {
        Pages.forEach(
                client.resources(NpuUsage.class).withLabelSelector(String.join(",", selectors)),
                PAGE,
                object -> read(object, type).ifPresent(action));
    }

    @Override
    public <T extends BillingRecord> Stored<T> write(Stored<T> read, T replacement) {
        Resource<NpuUsage> object = client.resource(BillingFormat.write(replacement, read.version()));
        return stored(replacement, read.version() == null ? object.create() : object.update());
    }

    @Override
    public void delete(String name) {
        client.resources(NpuUsage.class).withName(name).delete();
        onProgress.run();
    }

    private <T extends BillingRecord> Optional<Stored<T>> read(NpuUsage object, Class<T> type) {
        onProgress.run();
        return skipped.attempt(
                () -> EventSpec.reference(object), () -> Optional.of(stored(BillingFormat.read(object, type), object)));
    }

    private static <T extends BillingRecord> Stored<T> stored(T record, NpuUsage object) {
        return new Stored<>(
                record,
                object.getMetadata().getResourceVersion(),
                object.getSpec().data().length());
    }
}
