package io.ascenddra.controller.quota;

import io.ascenddra.api.Driver;
import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.fabric8.kubernetes.api.model.coordination.v1.LeaseBuilder;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.HttpURLConnection;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * Keeps each namespace's reservations in a Lease of the driver's namespace, where no team can change them. In the
 * ResourceQuota itself, these writes would make Kubernetes' own quota checks fail with conflicts.
 */
record LeaseReservationStore(KubernetesClient client, String home, Supplier<ClaimUsageCalculator> prices)
        implements ReservationStore {
    private static final String RESERVATIONS = Driver.NAME + "/reservations";

    @Override
    public Page read(String namespace) {
        Lease lease =
                client.leases().inNamespace(home).withName(nameFor(namespace)).get();
        return lease == null
                ? new Page(null, List.of())
                : new Page(
                        lease.getMetadata().getResourceVersion(),
                        ReservationFormat.read(
                                lease.getMetadata().getAnnotations().getOrDefault(RESERVATIONS, "{}")));
    }

    @Override
    public boolean write(String namespace, Page page) {
        Lease lease = new LeaseBuilder()
                .withNewMetadata()
                .withNamespace(home)
                .withName(nameFor(namespace))
                .withResourceVersion(page.version())
                .addToAnnotations(RESERVATIONS, ReservationFormat.write(page.reservations()))
                .endMetadata()
                .build();
        try {
            if (page.version() == null) {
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
        List<Charge> charges = new ArrayList<>();
        if (!limits.stream().allMatch(QuotaLimit::isLegacy)) {
            ClaimUsageCalculator current = prices.get();
            client.resources(ResourceClaim.class)
                    .inNamespace(namespace)
                    .list()
                    .getItems()
                    .forEach(claim -> charges.add(Charge.ofClaim(claim, current.of(claim))));
        }
        if (limits.stream().anyMatch(QuotaLimit::isLegacy)) {
            client.pods()
                    .inNamespace(namespace)
                    .list()
                    .getItems()
                    .forEach(pod -> charges.add(Charge.ofLegacyResources(pod)));
        }
        return charges;
    }

    /** For a namespace that no longer has a limit. */
    void close(String namespace) {
        client.leases().inNamespace(home).withName(nameFor(namespace)).delete();
    }

    private static String nameFor(String namespace) {
        return "quota-" + namespace;
    }
}
