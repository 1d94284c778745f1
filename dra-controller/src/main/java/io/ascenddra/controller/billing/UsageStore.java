package io.ascenddra.controller.billing;

import io.ascenddra.api.billing.BillingRecord;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The NpuUsage objects. One that cannot be read is reported and left out. */
interface UsageStore {
    /**
     * A record as it was read.
     *
     * @param version null if the object does not exist yet
     * @param size of the compressed record
     */
    record Stored<T extends BillingRecord>(
            T record, @Nullable String version, int size) {
        static <T extends BillingRecord> Stored<T> absent(T initial) {
            return new Stored<>(initial, null, 0);
        }
    }

    /** The record that has the name of {@code initial}, or {@code initial} if none has. Empty if it cannot be read. */
    <T extends BillingRecord> Optional<Stored<T>> find(Class<T> type, T initial);

    /** In the order of their names. The selectors are those of {@link UsageLabels}. */
    <T extends BillingRecord> void forEach(Class<T> type, List<String> selectors, Consumer<Stored<T>> action);

    /** Fails if the object has changed since it was read. */
    <T extends BillingRecord> Stored<T> write(Stored<T> read, T replacement);

    void delete(String name);
}
