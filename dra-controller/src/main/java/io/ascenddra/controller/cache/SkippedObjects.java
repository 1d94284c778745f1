package io.ascenddra.controller.cache;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.base.Throwables;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.ascenddra.api.RefusedException;
import io.ascenddra.controller.metrics.ControllerMetrics;
import io.ascenddra.daemon.EventSpec;
import io.fabric8.kubernetes.api.model.ObjectReference;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a bad object from affecting any other: its failure is logged, counted, and reported in an Event on it. */
public final class SkippedObjects {
    /** An object is reported at most once in this time, and a pod is left out of steering for as long. */
    private static final Duration PERIOD = Duration.ofMinutes(5);

    private static final int MAX_MESSAGE_LENGTH = 1000;
    private static final Logger LOG = LoggerFactory.getLogger(SkippedObjects.class);

    private final Consumer<EventSpec> events;
    private final Cache<String, Boolean> recent =
            CacheBuilder.newBuilder().expireAfterWrite(PERIOD).build();

    public SkippedObjects(Consumer<EventSpec> events) {
        this.events = events;
    }

    /** Empty if the work throws. */
    public <T> Optional<T> attempt(Supplier<ObjectReference> object, Supplier<Optional<T>> work) {
        try {
            return work.get();
        } catch (RuntimeException e) {
            report(object.get(), e);
            return Optional.empty();
        }
    }

    public void report(ObjectReference object, RuntimeException failure) {
        if (recent.asMap().putIfAbsent(object.getUid(), true) != null) {
            return;
        }
        Throwable cause = Throwables.getRootCause(failure);
        String reason = Ascii.truncate(
                cause instanceof RefusedException ? requireNonNull(cause.getMessage()) : failure.toString(),
                MAX_MESSAGE_LENGTH,
                "...");
        LOG.warn(
                "skipping {} {}: {}",
                object.getKind(),
                object.getNamespace() == null ? object.getName() : object.getNamespace() + "/" + object.getName(),
                reason,
                cause instanceof RefusedException ? null : failure);
        ControllerMetrics.SKIPPED_OBJECTS.labelValues(object.getKind()).inc();
        events.accept(EventSpec.warning(
                object,
                "NpuObjectSkipped",
                "the NPU controller skips this %s: %s".formatted(object.getKind(), reason)));
    }

    boolean wasSkippedRecently(String uid) {
        return recent.getIfPresent(uid) != null;
    }
}
