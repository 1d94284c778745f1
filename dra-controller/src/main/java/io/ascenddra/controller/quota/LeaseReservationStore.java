package io.ascenddra.controller.quota;

import io.ascenddra.api.Driver;
import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.fabric8.kubernetes.api.model.coordination.v1.LeaseBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.HttpURLConnection;
import java.util.List;
import java.util.function.BiFunction;

/**
 * Keeps each namespace's reservations in a Lease of the driver's namespace, where no team can change them. In the
 * ResourceQuota itself, these writes would make Kubernetes' own quota checks fail with conflicts.
 */
record LeaseReservationStore(
        KubernetesClient client, String driverNamespace, BiFunction<String, List<QuotaLimit>, List<Charge>> objects)
        implements ReservationStore {
    private static final String RESERVATIONS = Driver.NAME + "/reservations";

    @Override
    public Snapshot read(String namespace) {
        Lease lease = client.leases()
                .inNamespace(driverNamespace)
                .withName(nameFor(namespace))
                .get();
        return lease == null
                ? new Snapshot(null, List.of())
                : new Snapshot(
                        lease.getMetadata().getResourceVersion(),
                        ReservationFormat.read(
                                lease.getMetadata().getAnnotations().getOrDefault(RESERVATIONS, "{}")));
    }

    @Override
    public boolean write(String namespace, Snapshot snapshot) {
        Lease lease = new LeaseBuilder()
                .withNewMetadata()
                .withNamespace(driverNamespace)
                .withName(nameFor(namespace))
                .withResourceVersion(snapshot.version())
                .addToAnnotations(RESERVATIONS, ReservationFormat.write(snapshot.reservations()))
                .endMetadata()
                .build();
        try {
            if (snapshot.version() == null) {
                client.resource(lease).create();
            } else {
                client.resource(lease).update();
            }
            return true;
        } catch (KubernetesClientException e) {
            if (e.getCode() == HttpURLConnection.HTTP_CONFLICT) {
                return false;
            }
            throw e;
        }
    }

    @Override
    public List<Charge> stored(String namespace, List<QuotaLimit> limits) {
        return objects.apply(namespace, limits);
    }

    /** For a namespace that no longer has a limit. */
    void close(String namespace) {
        client.leases()
                .inNamespace(driverNamespace)
                .withName(nameFor(namespace))
                .delete();
    }

    private static String nameFor(String namespace) {
        return "quota-" + namespace;
    }
}
