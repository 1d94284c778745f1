package io.ascenddra.controller.priority;

import com.google.common.collect.Sets;
import io.ascenddra.allocation.device.ChipReservation;
import io.ascenddra.allocation.priority.ReservationsFormat;
import io.ascenddra.api.RefusedException;
import io.ascenddra.controller.cache.SnapshotBuilder;
import io.ascenddra.daemon.EventSpec;
import io.ascenddra.daemon.ReleaseObjects;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes the reservations, from which every replica withholds chips and a new leader goes on. */
final class ReservationStore {
    private static final Logger LOG = LoggerFactory.getLogger(ReservationStore.class);

    /** If the cache differs for longer, someone else has changed the ConfigMap. */
    private static final Duration ECHO = Duration.ofSeconds(2);

    private final KubernetesClient client;
    private final String namespace;
    private final Consumer<EventSpec> events;
    private @Nullable List<ChipReservation> stored;
    private Instant written = Instant.EPOCH;

    ReservationStore(KubernetesClient client, String namespace, Consumer<EventSpec> events) {
        this.client = client;
        this.namespace = namespace;
        this.events = events;
    }

    /** The first call asks the API server, since the cache may lack the last leader's last write. */
    List<ChipReservation> read() {
        if (stored == null) {
            ConfigMap found = client.configMaps()
                    .inNamespace(namespace)
                    .withName(ReservationsFormat.CONFIG_MAP)
                    .get();
            try {
                stored = ReservationsFormat.read(found == null ? Map.of() : found.getData());
            } catch (RefusedException unreadable) {
                patch(List.of());
                stored = List.of();
            }
        }
        return stored;
    }

    void write(List<ChipReservation> next, List<ChipReservation> cached, Instant now) {
        Set<ChipReservation> before = Set.copyOf(read());
        Set<ChipReservation> after = Set.copyOf(next);
        if (after.equals(before) && (after.equals(Set.copyOf(cached)) || now.isBefore(written.plus(ECHO)))) {
            return;
        }
        patch(next);
        stored = next;
        written = now;
        Sets.difference(after, before).forEach(this::report);
    }

    private void patch(List<ChipReservation> reservations) {
        client.resource(ReleaseObjects.getOrCreate(client, new ConfigMap(), namespace, ReservationsFormat.CONFIG_MAP))
                .patch(
                        PatchContext.of(PatchType.JSON_MERGE),
                        client.getKubernetesSerialization()
                                .asJson(Map.of("data", ReservationsFormat.write(reservations))));
    }

    private void report(ChipReservation reservation) {
        LOG.info("{}", reservation.describe());
        Optional.ofNullable(
                        switch (reservation.phase()) {
                            case WAITING -> "NpuReserved";
                            case PREEMPTING -> "NpuPreempting";
                            case CONSOLIDATING -> "NpuConsolidating";
                            case MOVING, STARTING -> null;
                        })
                .ifPresent(reason -> events.accept(EventSpec.normal(
                        SnapshotBuilder.reference(reservation.pod()), reason, reservation.describe())));
    }
}
